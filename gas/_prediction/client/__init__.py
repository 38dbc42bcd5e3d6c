"""The owner's side: it predicts under keys, and lays those predictions over the server's state."""
