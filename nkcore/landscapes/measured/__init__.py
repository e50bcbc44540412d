"""Landscapes of measured genotypes."""
