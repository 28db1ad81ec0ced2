"""The timing model of an NPU that works through each layer in small blocks, as an Ethos-U does."""
