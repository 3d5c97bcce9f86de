"""Answers as reports: JSON for programs, and labelled rows for people, in text or LaTeX."""
