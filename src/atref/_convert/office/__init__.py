"""Word, Excel, PowerPoint and their relatives as Markdown. `dispatch.convert` is the way in."""
