"""Rules that reduce a goal to smaller ones."""
