"""Builds the Composable Kernel instances of torch.compile through fatwood."""

import os
import shlex
from types import ModuleType
from typing import Any

import fatwood._host.stock as stock
from fatwood._build.files import FileBuild
from fatwood._engine import build_files, ninja_value
from fatwood._host.host import Host
from fatwood._host.secrets import hiding_secrets

CODECACHE = "torch._inductor.codecache"


def patch_codecache(module: ModuleType) -> None:
    original = stock.replaced.setdefault("ROCmCodeCache.compile", module.ROCmCodeCache.compile.__func__)

    def compile(
        cls: Any, source_code: str, dst_file_ext: str, extra_args: list[str] | None = None
    ) -> tuple[str, str, str]:
        if stock.takes_every_call():
            with hiding_secrets():
                return original(cls, source_code, dst_file_ext, extra_args)  # type: ignore[no-any-return]
        key, source = cls.write(source_code, dst_file_ext)
        # Inductor's key lacks the extra arguments. Those who pass different ones must not replace each other's output.
        output = source.removesuffix(cls._SOURCE_CODE_SUFFIX) + _tag(module, extra_args) + dst_file_ext
        try:
            module.log.debug("Compilation output: %s", build_files(_job(source, output, extra_args), Host(), False))
        except (RuntimeError, ValueError) as error:
            command = module.rocm_compile_command([source], output, dst_file_ext, extra_args)
            raise module.exc.CUDACompileError(command.split(" "), str(error)) from error
        cls.cache[key] = cls.CacheEntry(source, output)
        return output, key, source

    module.ROCmCodeCache.compile = classmethod(compile)


def _tag(codecache: ModuleType, extra_args: list[str] | None) -> str:
    return f"{codecache.code_hash(repr(extra_args))[:16]}." if extra_args else ""


def _job(source: str, output: str, extra_args: list[str] | None) -> FileBuild:
    from torch._inductor import config
    from torch._inductor.codegen.rocm import compile_command
    from torch.utils import cpp_extension

    # Working out the key has set ck_dir, if Inductor could find one.
    home = os.fspath(config.rocm.rocm_home or cpp_extension._join_rocm_home())
    extra = [word for argument in extra_args or () for word in argument.split(" ") if word]
    for_linker = [word for word in extra if word.startswith(("-l", "-L", "-Wl,"))]
    return FileBuild(
        sources=(source,),
        output=output,
        directory=os.getcwd(),
        ck_dir=os.fspath(config.rocm.ck_dir or os.path.join(home, "composable_kernel")),
        extra_cflags=tuple(_as_flag(word) for word in extra if word not in for_linker),
        extra_ldflags=tuple(map(_as_flag, for_linker)),
        save_temps=config.rocm.save_temps,
        inductor_options=tuple(compile_command._rocm_compiler_options()),
        variables={"ROCM_HOME": home},
    )


def _as_flag(word: str) -> str:
    """Inductor runs no shell, and fatwood's flags are shell text."""
    return os.fsdecode(ninja_value(os.fsencode(shlex.quote(word))))
