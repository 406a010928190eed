"""Makes the calling process live with what some machines lack."""

import ctypes
import errno
import os
import platform
import struct
import subprocess

import pytest

_libc = ctypes.CDLL(None, use_errno=True)


def lose_file_locks():
    """From now on flock fails as it does on some network file systems. A seccomp filter sees to that."""
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    refuse, allow = 0x0005_0000 | errno.ENOLCK, 0x7FFF_0000
    flock = {"x86_64": 73, "aarch64": 32}[platform.machine()]
    rules = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, flock), (give, 0, 0, refuse), (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    assert _libc.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert _libc.prctl(set_seccomp, filter_mode, struct.pack("HP", len(rules), ctypes.addressof(code))) == 0
    assert _libc.flock(2, 1) == -1 and ctypes.get_errno() == errno.ENOLCK


def lose_privileges():
    """From now on even root obeys the permissions of files."""
    capabilities_version = 0x2008_0522
    assert _libc.capset(ctypes.create_string_buffer(struct.pack("Ii", capabilities_version, 0)), bytes(24)) == 0


needs_mounts = pytest.mark.skipif(os.geteuid() != 0, reason="mounting needs root")


def mount(*arguments, descriptors=()):
    """In a namespace of the process's own, so that it ends with the process."""
    new_mount_namespace = 0x2_0000
    assert _libc.unshare(new_mount_namespace) == 0
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["mount", *arguments], check=True, pass_fds=descriptors)


def mount_hung_file_system(folder):
    """One whose server never answers."""
    server = os.open("/dev/fuse", os.O_RDWR)
    options = f"fd={server},rootmode=40000,user_id=0,group_id=0"
    mount(
        "--internal-only",
        "--no-canonicalize",
        "--no-mtab",
        "-t",
        "fuse",
        "-o",
        options,
        "hung",
        folder,
        descriptors=[server],
    )
