"""npusweep."""
