"""An actor's state as plain data: what is replicated, rebuilt under predictions, and saved."""
