"""Readers for YAML and CSV files as people save them, with errors that name the line."""
