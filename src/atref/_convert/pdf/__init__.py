"""A PDF as text, page by page. `pages.convert` is the way in."""
