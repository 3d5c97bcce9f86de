"""Conditions as sets: spans of the line, and cells in several parameters."""
