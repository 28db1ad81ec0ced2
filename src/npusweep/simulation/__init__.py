"""Running a whole compute graph on a device model."""
