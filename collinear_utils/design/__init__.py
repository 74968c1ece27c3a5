"""A DataFrame to the numbers that get fitted."""
