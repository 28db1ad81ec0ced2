"""What a sweep keeps between runs."""
