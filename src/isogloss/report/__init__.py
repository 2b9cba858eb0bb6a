"""The report of a finished experiment. `contents` declares its sections, and `write` makes them.

A declaration names functions in `figures`, `tables` and `layouts`. The first two are given the `Results`.
"""
