"""Builds that end in a loaded library: extensions and kernel repos."""
