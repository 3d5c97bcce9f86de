"""Rules that settle a goal by analysis, leaving at most its boundary."""
