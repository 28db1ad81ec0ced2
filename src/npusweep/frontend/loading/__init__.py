"""Loading a model from a file, the Hub or the built-in set, and refusing a malformed or oversized one."""
