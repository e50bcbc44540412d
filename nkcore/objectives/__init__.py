"""The objectives that study files name, and the files that those use."""
