"""Bounds on boxes that reach infinity, and the charts that such boxes need where several sides grow together."""
