"""What to change in a model or a device, found by simulating again with each change."""
