"""Suprema of stated formulas on regions. `engine` drives the rules, in the order that `strategy` gives."""
