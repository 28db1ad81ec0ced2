"""Find changes to a model or a device that would help, by simulating the pair again with each change."""
