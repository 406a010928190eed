"""What the `fatwood` program runs in Python."""
