"""All that is seen and heard. It reads the game and never writes to it."""
