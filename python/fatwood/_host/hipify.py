"""torch's translation of CUDA to HIP, for one file."""

import os
from pathlib import Path


def hipify(file: Path) -> bytes:
    """Translates a copy that is alone in its folder. The engine finds the headers, and stores the result."""
    from torch.utils.hipify import hipify_python

    original = file.read_bytes()
    # hipify reads only UTF-8 and changes nothing beyond ASCII, so each byte can travel as a character.
    file.write_bytes(original.decode("latin-1").encode())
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
    return Path(result.hipified_path).read_bytes().decode().encode("latin-1") if result.hipified_path else original
