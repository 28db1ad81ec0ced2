"""Load a model from a file, the Hugging Face Hub or the built-in set, and refuse a malformed or huge one."""
