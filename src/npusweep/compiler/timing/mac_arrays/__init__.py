"""What the timing models of NPUs share: MAC arrays, window engines and weight coding."""
