"""Networks built with seeded weights, in the form that exporters leave them."""
