"""Formulas, conditions and numbers written out: as text, as LaTeX and as sympy objects."""
