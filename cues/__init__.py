"""The shooter kit: cosmetics, which read the game and never write to it."""
