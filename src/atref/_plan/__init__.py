"""The planner, which alone decides what is sent: it owns the budget, the mode and `seen`."""
