"""What the packages above `evidence` share."""
