"""Focus for the planner: reads what ranking needs, and writes out the passages that the question chose."""
