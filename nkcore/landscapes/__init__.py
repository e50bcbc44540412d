"""NK and measured fitness landscapes, and their statistics."""
