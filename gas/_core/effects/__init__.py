"""Effects: their definitions, their magnitudes, and their life on an actor."""
