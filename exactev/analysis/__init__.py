"""Proved facts about smooth formulas: their zeros, signs and curvature."""
