"""A complete timing model in one folder, for a chip that is limited only by its MAC rate and bandwidth."""
