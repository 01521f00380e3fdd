"""A web page as Markdown. `page.convert` is the way in."""
