"""Which class reads each kind of model. They are named, not imported, so that only one is ever loaded."""

MODEL_CLASSES = {
    "most_frequent": ("isogloss.models.baselines", "MostFrequent"),
    "centroid": ("isogloss.models.baselines", "Centroid"),
    "knn": ("isogloss.models.neighbours", "Neighbours"),
    "logreg": ("isogloss.models.logreg", "WordRegression"),
    "transformer": ("isogloss.models.neural.model", "Transformer"),
    "rectified": ("isogloss.models.ensembles", "Rectified"),
    "entropy_ensemble": ("isogloss.models.ensembles", "EntropyEnsemble"),
    "atlas": ("isogloss.models.atlas.model", "AtlasModel"),
    "stack": ("isogloss.models.stack", "Stack"),
}
