"""Found first by every Python below `fatwood run`. It then gives way to the sitecustomize that it hides."""

import sys

import _fatwood_startup

_fatwood_startup.watch_imports(also_of_builds=False)
sys.path[:] = [entry for entry in sys.path if entry != _fatwood_startup.FOLDER]
_ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    # The import that is under way wants a module.
    sys.modules[__name__] = _ours
    if error.name != __name__:
        raise
