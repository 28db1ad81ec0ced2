"""The device catalogue."""
