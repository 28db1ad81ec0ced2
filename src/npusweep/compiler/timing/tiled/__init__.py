"""The timing model of an NPU that runs one layer at a time, in tiles that fit its SRAM."""
