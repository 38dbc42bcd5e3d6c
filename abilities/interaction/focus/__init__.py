"""The first stage, where the player plays: find targets, choose one, and tell the UI."""
