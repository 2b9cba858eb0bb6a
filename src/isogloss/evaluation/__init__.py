"""Scores, intervals and comparisons. Start at `scores.Outcomes`.

`result_paths` is read while a run is planned, so it imports nothing. Models are trained on what `parts` deals
out, so it imports no scorer: a change to one must not retrain them.
"""
