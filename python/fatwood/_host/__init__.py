"""The Python process that a build runs in, and its torch."""
