"""Distance, areas, boundaries, the land mask, towns and cells.

Start at `area.Area`. `boundaries.build_area` makes one from a name or a file, and `choosing.choose_area` from
posts. `meridian` tells how an area lies across the 180th meridian.
"""
