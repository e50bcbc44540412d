"""What the optimisers run on: test functions, landscapes and applications."""
