"""Altair charts and the report."""
