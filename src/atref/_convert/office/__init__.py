"""Word, Excel, PowerPoint and their relatives as Markdown. `reading.convert` is the way in."""
