"""A document's bytes into text. `formats` lists the converters, and `interface` has what they take and give."""
