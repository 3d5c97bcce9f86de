"""Trusted arithmetic: batched intervals, Arb balls and algebraic numbers."""
