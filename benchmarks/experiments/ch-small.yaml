# geoBERT's Tables 2 to 4 at a size for two cores. `data/` is the folder described in docs/benchmarks.md.
name: ch-small
area: switzerland
metric: median_km
data: {train: data/smg-ch/train.txt, dev: data/smg-ch/dev.txt, test: data/smg-ch/test_gold.txt}
run:
  - centroid
  - geobert_3k
  - geobert
  - geobert_kmeans35
  - geobert_kmeans
  - geobert_grid
  - geobert_cells
  - geobert_continued
  - multitask
  - atlas
  - stack

threads: 1
encoder: small_30k
pretraining: {layers: 2, hidden: 128, epochs: 6, learning_rate: 1.0e-3}
training: {epochs: 6, learning_rate: 5.0e-4}
encoders:
  small_3k: {vocabulary: 3000}
  small_30k: {vocabulary: 30000}
  continued:
    start: &minilm sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    epochs: 1
    learning_rate: 2.0e-4
methods:
  geobert_3k: {like: geobert, encoder: small_3k}
  geobert_kmeans35: {like: geobert_kmeans, places: {clusters: 35}}
  geobert_cells: {places: {degrees: 0.2}}
  geobert_continued: {like: geobert, encoder: continued, training: {epochs: 3, learning_rate: 1.5e-4}}
  multitask: {encoder: *minilm, training: {epochs: 2, learning_rate: 1.5e-4}}
  stack: {members: [atlas, geobert, geobert_continued, multitask]}
