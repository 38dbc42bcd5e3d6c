"""One machine's game: the world, its actors and their parts. It declares what the layers above implement."""
