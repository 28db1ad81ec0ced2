"""Plan how one device runs one compute graph, and time that plan."""
