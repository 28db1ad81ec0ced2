"""Make probe models for a device, and time them on its board."""
