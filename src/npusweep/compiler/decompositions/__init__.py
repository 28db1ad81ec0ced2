"""How a compiler spells each kind of group as operations."""
