"""Tags: their names, queries over them, a game's registry of them, and an actor's counts."""
