"""What a user's code depends on, so that an edit to it is noticed."""
