"""The timing model of a dataflow chip, whose layers run at once as a pipeline, as on a Hailo."""
