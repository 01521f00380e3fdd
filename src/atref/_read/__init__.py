"""Text into a `Document`: decoding, cleaning, selectors, passages and digests. `reader.Reader` is the way in."""
