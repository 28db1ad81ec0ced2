"""The timing model `cpu`: a processor with vector units, caches and threads. Every host uses it too."""
