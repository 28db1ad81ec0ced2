"""A model of a vendor's compiler: passes that turn a graph into a plan for one device."""
