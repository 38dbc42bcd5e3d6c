"""The third stage: the owner asks, and the server decides."""
