"""Showing results: the CSV and HTML files of a run, JSON, and the terminal."""
