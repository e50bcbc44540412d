"""Reading measured landscapes from the tables that users bring."""
