"""The parts of running a sweep that need no Prefect: child processes, their requests and their files."""
