"""What a parser tells of a file: its definitions."""
