"""A gameplay ability system."""
