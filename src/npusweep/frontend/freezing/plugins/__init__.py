"""Running the user's own passes, and the ones that ship as examples of them."""
