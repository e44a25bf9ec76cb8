"""The sandbox on Linux: one for a whole run, built with bubblewrap."""
