"""The second stage: input becomes progress."""
