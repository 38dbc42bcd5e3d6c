"""The interactables that come with the kit. They use nothing that a game's own could not."""
