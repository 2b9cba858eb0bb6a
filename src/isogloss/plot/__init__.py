"""One base map, one surface and one key, for every figure and for the page. It knows areas, and no models.

Start at `basemap`. That, `key` and `symbols` import matplotlib; the page and the tables use only the others.
"""
