"""A whole timing model in one folder: a chip that is only a rate of MACs and a bandwidth."""
