"""The shooter kit: its features, a folder or a file each."""
