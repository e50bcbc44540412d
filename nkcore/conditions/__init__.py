"""Conditions: the kinds of problem and method, their settings as columns, and picking among them."""
