"""Landscapes that are built round one genotype: the needle, traps and Rough Mount Fuji."""
