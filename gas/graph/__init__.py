"""How a game's definitions relate, for `gas graph` and `gas lint`. Nothing here is public.

1. `inputs` loads the files, and `contents` finds the definitions, catalogs and handlers in them.
2. `building` turns those into *facts*, such as "stun grants State.Stunned". They come from a definition's fields,
   from source code (see `reading`) and from a scenario's run. `tables` says what each field and each call means.
3. `graph` joins the facts that meet at a tag into *edges*, such as "stun cancels Reload".

`lint` works on the facts and never makes the edges, because a thousand abilities that block each other have a million.
"""
