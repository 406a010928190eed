"""For locks, whose holders do not exist in a forked child."""

import os
from collections.abc import Callable


def after_fork(action: Callable[[], None]) -> Callable[[], None]:
    """A decorator: runs the function in each forked child, on systems that fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)
    return action
