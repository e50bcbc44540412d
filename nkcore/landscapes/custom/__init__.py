"""Landscapes that a user's function defines."""
