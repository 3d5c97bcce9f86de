"""Least squares with a curve d + c g(x), where c and d are free: the fit depends on the shape of g alone."""
