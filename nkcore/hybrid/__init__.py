"""Lifetime learning and evolution, after Todd, Candadai and Izquierdo (2020)."""
