"""The one exception for which no built-in type will do."""


class NoArchitectureError(IndexError, RuntimeError):
    """Nothing says which GPU to build for. torch raises IndexError; most callers guard a build with RuntimeError."""
