"""Stored runs: their schema, the output folder that holds them, and migrations from earlier formats."""
