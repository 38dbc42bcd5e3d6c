"""Finding what a game's code applies, sends and tests, without running it.

The game has been imported, so globals, closures and classes have their real values. The reader steps through a
function's syntax tree, and keeps for each variable all the values that it may have (`values`). It takes both sides
of every branch (`frame`), looks attributes up as Python would (`lookup`), and follows each call of the game's own
code with the arguments of that call (`reader`). A call that `gas.graph.tables` lists is noted as a `Use` (`calls`).

What it cannot work out is an `Unknown`, and never a guess.
"""
