"""What each figure of a study shows, decided before anything runs."""
