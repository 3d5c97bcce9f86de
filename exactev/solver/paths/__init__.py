"""Paths along which a likelihood is unbounded: proposed by their gaps to anchors, screened in floats, then proved."""
