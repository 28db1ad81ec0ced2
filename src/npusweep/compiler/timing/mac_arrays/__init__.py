"""The parts that NPUs' timing models share: MAC arrays, window engines and weight compression."""
