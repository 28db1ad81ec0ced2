"""The passes: each says what it is called, what allows it and what it does."""
