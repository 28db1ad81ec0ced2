"""The notes that go with a simulation's figures: what was assumed, what doesn't fit and what is missing.

Each kind of note is a frozen dataclass that holds its data, and `str` turns it into a sentence. Code that
needs a fact reads the note's fields, and never the sentence. To add a kind, define it in the module of its
topic and list it in `note.Note`.
"""
