"""Who can learn from whom."""
