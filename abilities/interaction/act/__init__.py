"""The fourth stage: the game's own code, which a request runs."""
