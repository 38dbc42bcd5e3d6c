"""Abilities: their rules, their grants, and the coroutines that run them."""
