from typing import Literal

Metric = Literal["mean_km", "median_km"]
