"""Suprema of stated formulas on regions. `engine` picks the route; `outcome` holds what goes in and comes out."""
