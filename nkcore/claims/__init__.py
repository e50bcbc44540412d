"""What a study claims, from its file or from a function of the user's, as tests to be judged."""
