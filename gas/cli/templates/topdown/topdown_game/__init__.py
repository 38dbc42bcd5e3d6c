"""A top-down game."""
