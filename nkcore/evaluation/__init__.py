"""One evaluation of a user's objective, and what its failures amount to."""
