"""Joining nkcore to Snakemake: the only package that knows of it."""
