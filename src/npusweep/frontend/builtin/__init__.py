"""The built-in networks, generated with seeded random weights in the form that real exporters produce."""
