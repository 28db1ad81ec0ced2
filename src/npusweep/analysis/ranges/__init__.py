"""The range around a latency, which follows from the device's evidence."""
