"""Optimising a user's function from Python: `minimize`, `maximize` and `Optimizer`."""
