"""Found first by every Python below `fatwood run`. It then gives way to the sitecustomize that it hides."""

import os
import sys

import _fatwood_startup

_fatwood_startup.watch_imports(also_of_builds=False)
_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if entry != _folder]
_fatwood_startup.restore_pythonpath(_folder)
_ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    # The import that is under way wants a module.
    sys.modules[__name__] = _ours
    if error.name != __name__:
        raise
