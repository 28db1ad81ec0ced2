"""Validated sweep and device files."""
