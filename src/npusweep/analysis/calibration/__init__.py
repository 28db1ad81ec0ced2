"""Fitting a device to measurements, and finding its error on networks that it was not fitted to."""
