"""Prefect tasks: isolation around the library's steps."""
