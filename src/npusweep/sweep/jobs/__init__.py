"""The work of a sweep that needs no Prefect: checks, each model's process and the files that they share."""
