"""What a web server sent, as text. `reading.read` is the way in."""
