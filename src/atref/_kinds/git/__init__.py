"""`@git:…`: running git safely, what a revision means, and the changes as sources."""
