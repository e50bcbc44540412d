"""Recovering a nonlinear recursive filter's coefficients."""
