"""The atlas: a map for every word and word piece, added up.

`train.train_atlas` runs the steps. In reading order they are `features`, `sources`, `counts`, `embedding`,
`ridge`, `validation`, `mixing`, `learners`, `calibration`, `second_stage`, `decoder` and `table`. `model`
predicts, and `estimator` is the front for scikit-learn.
"""
