"""A sweep without Prefect: its file, its jobs, its cache, and its stored runs with their gates."""
