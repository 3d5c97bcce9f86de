"""Answers for people: worked solutions, notebook displays and plots."""
