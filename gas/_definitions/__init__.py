"""What a game declares: frozen data that is checked when it is built, and shared by every machine."""
