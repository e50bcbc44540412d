"""The Learnable Evolution Model, after Michalski (2000)."""
