"""Fit a device's parameters to measurements, and find its error on networks left out of the fit."""
