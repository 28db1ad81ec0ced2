"""The timing model `gpu`: a sequence of kernels, each of which runs in waves of tiles."""
