"""PDFs, Office files and notebooks, as text."""
