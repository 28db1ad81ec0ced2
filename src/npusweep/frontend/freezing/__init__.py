"""Turning an export into a verified inference graph."""
