"""The hardware operations that a toolchain issues for each kind of layer."""
