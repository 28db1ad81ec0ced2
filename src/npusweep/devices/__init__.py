"""The device file: hardware, what its compiler does, evidence; and the catalogue."""
