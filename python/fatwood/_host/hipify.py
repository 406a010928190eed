"""torch's translation of CUDA to HIP, for one file."""

import os
from pathlib import Path

# hipify reads only UTF-8, so any other byte travels as a character of the last private plane.
_TO_PRIVATE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: escape for escape, private in _TO_PRIVATE.items()}


def hipify(file: Path) -> bytes:
    """Translates a copy that is alone in its folder. The engine finds the headers, and stores the result."""
    from torch.utils.hipify import hipify_python

    original = file.read_bytes()
    file.write_bytes(original.decode(errors="surrogateescape").translate(_TO_PRIVATE).encode())
    path = os.fspath(file)
    try:
        hipify_python.preprocess_file_and_save_result(
            output_directory=os.fspath(file.parent),
            filepath=path,
            all_files=[path],
            header_include_dirs=[],
            stats={"unsupported_calls": [], "kernel_launches": []},
            hip_clang_launch=False,
            is_pytorch_extension=True,
            clean_ctx=hipify_python.GeneratedFileCleaner(keep_intermediates=True),
            show_progress=False,
        )
    finally:
        result = hipify_python.HIPIFY_FINAL_RESULT.pop(path, None)
    if "no permissions" in result.status:
        raise OSError(f"cannot write in {file.parent}")
    if not result.hipified_path:
        return original
    return Path(result.hipified_path).read_bytes().decode().translate(_FROM_PRIVATE).encode(errors="surrogateescape")
