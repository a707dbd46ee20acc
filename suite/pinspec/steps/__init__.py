"""A model for each step, which lowers itself to a plan."""
