"""URLs: which addresses may be reached, and the fetch."""
