"""Settings: the frozen values, and the file that stores them."""
