"""A PDF as text, page by page. `reading.Pdf` is the way in."""
