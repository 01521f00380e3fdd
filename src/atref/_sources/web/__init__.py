"""URLs: which addresses may be reached, the fetch, and the text of a page."""
