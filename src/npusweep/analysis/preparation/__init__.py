"""Prepare a model for simulation: load, freeze, verify and lower it, as its entry in a sweep describes."""
