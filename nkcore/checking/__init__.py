"""`nkcore check`: a reproduction against its authors' data."""
