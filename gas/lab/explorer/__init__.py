"""The explorer: it runs a story or a scenario under every timing, and groups the runs by what happened.

| Module | Its job |
|---|---|
| `timing` | One run's conditions and choices, and their text |
| `runs` | Making one run of a story or a scenario, and noting what happened |
| `search` | Which runs to make |
| `orders` | What tells outcomes apart, and how each is put in words |
| `results`, `report`, `golden`, `map` | What came of it: as data, as a table, as a file to pin, and as a page |
| `front` | `explore` and `explore_scenario` |
"""
