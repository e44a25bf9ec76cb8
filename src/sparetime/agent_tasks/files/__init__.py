"""Task files: importing, exporting, and the watched folder."""
