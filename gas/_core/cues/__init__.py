"""Cues: the cosmetic side of play, and the handlers that show it."""
