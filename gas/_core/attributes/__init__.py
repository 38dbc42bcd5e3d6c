"""Attributes: how a game declares them, and their values on an actor."""
