"""Read and validate a sweep file, which says what models to run, on what devices and with what settings."""
