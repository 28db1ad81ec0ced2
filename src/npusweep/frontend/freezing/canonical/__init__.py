"""Rules that give equal computations one canonical form, in a copy of the model that is only simulated."""
