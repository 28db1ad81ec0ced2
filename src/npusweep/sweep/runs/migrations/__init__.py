"""Everything that exists only because a stored run may have been written by an earlier npusweep.

`steps` converts an old run.json to the current format. The other modules deal with what can't be converted,
because the old run never recorded it: which sweep the run belongs to, and some fields of its results.
"""
