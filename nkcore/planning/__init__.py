"""Which jobs a study still needs, and how large each is."""
