"""Text into a `Document`: decoding, cleaning, selectors, passages and digests."""
