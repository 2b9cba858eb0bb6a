import pandas as pd
import pytest
from helpers.land import make_posts, write_boundary

from isogloss.errors import InputError
from isogloss.evaluation.run_tables import outside_predictions
from isogloss.geo.boundaries import build_area
from isogloss.posts.columns import USUAL_NAMES
from isogloss.posts.read import read_posts


@pytest.fixture
def paired(tmp_path):
    """Pair a table of answers with six posts, of which the second was set aside."""
    area = build_area(str(write_boundary(tmp_path)))

    def pair(gold, answers):
        gold.to_csv(tmp_path / "gold.csv", index=False)
        answers.to_csv(tmp_path / "theirs.csv", index=False)
        posts = read_posts(tmp_path / "gold.csv", area).drop(index=1).reset_index(drop=True)
        return outside_predictions(
            str(tmp_path / "theirs.csv"), [tmp_path / "gold.csv"], posts, area, USUAL_NAMES
        )

    return pair


GOLD = make_posts(6, 0).assign(id=list("fedcba"))
POINTS = GOLD[["latitude", "longitude"]]


@pytest.mark.parametrize(
    ("gold", "answers"),
    [
        (GOLD, POINTS),
        (GOLD, POINTS.assign(id=GOLD["id"])[::-1]),
        (GOLD.drop(columns="id"), POINTS.assign(id=range(6))),
    ],
)
def test_answers_find_their_posts_by_id_or_position_past_a_stray(paired, gold, answers):
    table = paired(gold, answers)
    expected = GOLD.drop(index=1).reset_index(drop=True)
    columns = ["region", "latitude", "longitude"]
    pd.testing.assert_frame_equal(table[columns], expected[columns])


def test_a_short_file_is_refused_by_name(paired):
    with pytest.raises(InputError, match=r"theirs\.csv: There are 5 predictions for 6 gold posts"):
        paired(GOLD, POINTS[:5])
