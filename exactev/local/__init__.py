"""Local maxima: floats climb to a point, and interval arithmetic proves what it is."""
