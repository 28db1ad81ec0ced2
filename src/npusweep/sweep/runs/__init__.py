"""Stored runs: their schema, the output folder, and migrations from earlier formats."""
