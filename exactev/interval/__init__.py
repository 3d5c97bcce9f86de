"""Branch and bound over boxes. It works on formulas and floats, and knows nothing of cells or candidates."""
