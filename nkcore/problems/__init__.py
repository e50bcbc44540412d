"""What the optimisers run on: test functions, applications and users' objectives."""
