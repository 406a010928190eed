"""Many extensions at once, here or on a cluster."""
