"""The parts of a sweep that need no Prefect: its file, jobs, cache, stored runs, comparisons and gates."""
