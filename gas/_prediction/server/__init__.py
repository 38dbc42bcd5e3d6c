"""The server's side: it runs a player's commands on that player's timeline, and gives each key a verdict."""
