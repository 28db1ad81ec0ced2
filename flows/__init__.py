"""Prefect flows: fan-out and final state."""
