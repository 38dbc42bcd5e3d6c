"""A first-person shooter."""
