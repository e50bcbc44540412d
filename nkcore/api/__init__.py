"""Landscapes, simulation and replay from Python, with the names and the numbers of the workflow."""
