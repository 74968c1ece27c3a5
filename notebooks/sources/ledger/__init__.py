"""Each source's tables and claims, with a verdict computed from the published value and ours."""
