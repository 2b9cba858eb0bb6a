# The GeoLingIt system at a size for two cores. `data/` is the folder described in docs/benchmarks.md.
name: italy-minilm
area: italy
data:
  train:
    - resources/sample/train.tsv
    - resources/sample/dev.tsv
    - resources/sample/test.tsv
    - data/geolingit/train_a.tsv
    - data/geolingit/train_b.tsv
  dev: [data/geolingit/dev_a.tsv, data/geolingit/dev_b.tsv]
run:
  - most_frequent
  - logreg
  - centroid
  - knn
  - classifier
  - augmented
  - contrastive
  - logreg_lexicon
  - entropy_ensemble
  - multitask
  - continuous
  - beyond_boundaries
  - atlas
methods:
  augmented: {like: contrastive, contrastive: false}
  contrastive: {training: {epochs: 3}} # an epoch of augmented posts is over twice as long

threads: 1
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
training: {epochs: 6, batch_size: 32, learning_rate: 2.0e-4}
contrastive: {epochs: 1, batch_size: 32, accumulation: 1, learning_rate: 5.0e-5}

lexicon:
  wikipedia:
    editions: [fur, lld]
    local:
      fur: data/wikipedia/furwiki-20220301-pages-articles-multistream.xml.bz2
      lld: data/wikipedia/lldwiki-20220301-pages-articles-multistream.xml.bz2
  files:
    - {path: data/dialect-text/oldi/fur_Latn.txt, region: Friuli-Venezia Giulia}
    - {path: data/dialect-text/oldi/lij_Latn.txt, region: Liguria}
    - {path: data/dialect-text/oldi/lmo_Latn.txt, region: Lombardia}
    - {path: data/dialect-text/oldi/scn_Latn.txt, region: Sicilia}
    - {path: data/dialect-text/oldi/srd_Latn.txt, region: Sardegna}
    - {path: data/dialect-text/oldi/vec_Latn.txt, region: Veneto}
    - path: data/dialect-text/itdi/dev.txt
      labels: &varieties
        EML: Emilia Romagna
        FUR: Friuli-Venezia Giulia
        LIJ: Liguria
        LLD: Trentino-Alto Adige
        LMO: Lombardia
        NAP: Campania
        PMS: Piemonte
        ROA_TARA: Puglia
        SC: Sardegna
        SCN: Sicilia
        VEC: Veneto
    - {path: data/dialect-text/itdi/test_gold_standard.txt, labels: *varieties}
