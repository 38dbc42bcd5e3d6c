"""The first stage, on the owner: find targets, choose one, and tell the UI."""
