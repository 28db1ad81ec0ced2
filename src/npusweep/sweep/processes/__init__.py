"""Child processes whose crash, hang or memory use can't harm the parent."""
