"""Turns bytes into a `Document`. It knows nothing of paths, the policy or the budget."""
