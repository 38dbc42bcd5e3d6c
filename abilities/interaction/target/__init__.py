"""What the four stages work on: an interactable, its options and conditions, and its state."""
