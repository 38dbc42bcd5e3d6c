"""Prediction: keys, the client's layers, and the player's timeline on the server. No bytes here."""
