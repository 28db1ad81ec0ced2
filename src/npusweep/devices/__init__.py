"""A device is hardware, a toolchain and evidence. This room reads them from files and from the catalogue."""
