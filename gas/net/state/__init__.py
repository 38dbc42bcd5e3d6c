"""Keeping a server's players in a file.

`keeper` captures all the players at one moment, and encodes them over the next ticks. `store` holds the result in
memory, which is all that a join reads, and its thread hands it to `database` as one transaction. So a tick never
waits for the disk, and the file always holds one moment.
"""
