"""Running methods on problems, for a job or for Python."""
