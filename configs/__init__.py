"""The default sweep and the device catalogue."""
