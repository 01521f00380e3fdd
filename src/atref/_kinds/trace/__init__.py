"""`@trace`: reading frames from text, finding their files in the roots, and choosing the lines to send."""
