"""Scenarios with a known truth, their replicates, and summaries with Monte Carlo errors."""
