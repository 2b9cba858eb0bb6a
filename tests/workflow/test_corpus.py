import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from helpers.project import Project, jobs_in

from isogloss.posts.sample import SAMPLE

LOCATED = "results/mine/located/corpus.parquet"


def locating(folder, corpus):
    locate = {"files": {"corpus": corpus}, "method": "centroid", "shard_posts": 2}
    data = {"train": str(SAMPLE / "dev.tsv"), "dev": str(SAMPLE / "dev.tsv")}
    return Project(folder, {"name": "mine", "area": "italy", "data": data, "locate": locate})


def test_a_changed_corpus_locates_only_its_changed_shards(tmp_path):
    project = locating(tmp_path, "corpus.csv")
    for texts, shards in [("edcba", ["00000000", "00000001", "00000002"]), ("edz", ["00000001"])]:
        (tmp_path / "corpus.csv").write_text("\n".join(["text", *texts]))
        jobs = jobs_in(project.run(LOCATED, "--cores", "1"))
        assert sorted(job.split(":")[2] for job in jobs if job.startswith("locate_shard")) == shards
        assert pd.read_parquet(tmp_path / LOCATED)["text"].tolist() == list(texts)


def test_other_columns_keep_their_values_whichever_shard_has_the_gaps(tmp_path):
    big = 1234567890123456789  # a float would round it
    columns = {
        "early": [None, big, big, big],
        "late": [big, big, big, None],
        "flag": [None, None, True, False],
    }
    pq.write_table(pa.table({"scritto": list("abcd"), **columns}), tmp_path / "corpus.parquet")
    locating(tmp_path, "corpus.parquet").run(LOCATED, "--cores", "1", locate={"text_column": "scritto"})
    assert pq.read_table(tmp_path / LOCATED, columns=list(columns)).to_pydict() == columns
