"""VIFs, tangles, influence and verdicts, as data."""
