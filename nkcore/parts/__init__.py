"""Users' own parts of the model: finding, checking, compiling and calling their functions."""
