"""The atlas: a map for every word and word piece, added up.

`train.train_atlas` runs the steps, with the `settings`. In reading order they are `features`, `sources`,
`counts`, `embedding`, `ridge`, `validation`, `mixing`, `learners`, `self_training`, `calibration`,
`second_stage`, `decoder` and `table`. `model` predicts, `usage` counts words for dialect maps, and
`estimator` is the front for scikit-learn.
"""
