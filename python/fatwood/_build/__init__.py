"""Builds that end in a file."""
