"""The third stage: the player asks, and the server decides."""
