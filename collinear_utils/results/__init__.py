"""The public functions, and the frozen results that they return."""
