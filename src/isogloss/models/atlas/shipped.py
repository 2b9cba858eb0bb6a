"""The model-written posts and words that the atlas learns from in Italy."""

from isogloss.files import RESOURCES
from isogloss.posts.sample import SAMPLE

MORE_POSTS = RESOURCES / "posts" / "italy.tsv"  # not in the sample, which slower methods train on too
SHIPPED_POSTS = [SAMPLE / "train.tsv", MORE_POSTS]  # the sample's dev and test posts stay unseen
WRITTEN_POSTS = [SAMPLE / f"{split}.tsv" for split in ("dev", "test", "train")]
SHIPPED_WORDS = RESOURCES / "words" / "italy.tsv"
