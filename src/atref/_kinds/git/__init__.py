"""`@git:…`: running git safely, what a revision means, and its changes and history as sources."""
