"""A first-person game made of the whole shooter kit. It is installed as `gas_arena`, for other games too."""
