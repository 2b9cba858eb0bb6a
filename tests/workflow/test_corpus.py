import pandas as pd
from workflow.project import Project, jobs_in

from isogloss.posts.sample import SAMPLE


def test_a_changed_corpus_locates_only_its_changed_shards(tmp_path):
    locate = {"files": {"corpus": "corpus.csv"}, "method": "centroid", "shard_posts": 2}
    data = {"train": str(SAMPLE / "dev.tsv"), "dev": str(SAMPLE / "dev.tsv")}
    project = Project(tmp_path, {"name": "mine", "area": "italy", "data": data, "locate": locate})
    for texts, shards in [("edcba", ["00000000", "00000001", "00000002"]), ("edz", ["00000001"])]:
        (tmp_path / "corpus.csv").write_text("\n".join(["text", *texts]))
        jobs = jobs_in(project.run("results/mine/located/corpus.parquet", "--cores", "1"))
        assert sorted(job.split(":")[2] for job in jobs if job.startswith("locate_shard")) == shards
        assert pd.read_parquet(project.results / "located" / "corpus.parquet")["text"].tolist() == list(texts)
