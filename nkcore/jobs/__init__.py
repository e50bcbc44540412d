"""A study's results folder: its jobs, their receipts and its journals."""
