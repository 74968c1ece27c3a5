"""A file to a typed DataFrame."""
