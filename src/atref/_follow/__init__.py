"""Follows references from what a prompt names to the code that it needs and affects."""
