import pandas as pd
import pytest

from isogloss.config.lexicon import Lexicon
from isogloss.errors import InputError
from isogloss.lexicon.dialect_text import count_words
from isogloss.lexicon.vocabulary import build_vocabulary

NO_COUNTS = count_words([])


def posts(**texts):
    return pd.DataFrame(
        [(region, text) for region in texts for text in texts[region]], columns=["region", "text"]
    )


def counts(source, **words):
    rows = [(region, word, source, count, 0) for region in words for word, count in words[region].items()]
    return pd.DataFrame(rows, columns=NO_COUNTS.columns)


def listed(**words):
    return counts("file:list", **{region: dict.fromkeys(words[region].split(), 1) for region in words})


def by_region(counts, train=None, **settings):
    vocabulary = build_vocabulary(counts, train, Lexicon(**settings))
    return {region: set(words) for region, words in vocabulary.groupby("region")["word"]}


def test_words_spread_evenly_go_without_a_standard_language():
    train = posts(A=["zumba frik", "zumba frik once"], B=["zumba blop blop", "zumba blop"])
    vocabulary = build_vocabulary(NO_COUNTS, train, Lexicon())
    assert vocabulary.to_dict("list") == {
        "region": ["A", "B"],
        "word": ["frik", "blop"],
        "source": ["posts", "posts"],
        "count": [2, 3],
    }


@pytest.mark.parametrize(
    ("standard", "text", "dialect"),
    [
        (
            "it",
            "annamo a mangiare con Zorbetti al ZUMBO a frascati liberta weekend ahahah dajeee xviii cmq",
            {"annamo", "daje"},
        ),
        ("de", "mir gönd heute ins Chuchichäschtli Straße lenzburg please", {"gönd", "chuchichäschtli"}),
        ("sh", "đes si čovjek човек hoces sorry ušur", {"đes", "ušur"}),
    ],
)
def test_standard_and_foreign_words_names_and_junk_go(standard, text, dialect):
    assert by_region(NO_COUNTS, posts(A=[text] * 2), standard=standard) == {"A": dialect}


def test_a_dictionary_word_stays_where_a_region_uses_it_far_more():
    text = {"guaglione": 500, "casa": 500, "forchetta": 5, "che": 100_000}
    assert by_region(counts("wikipedia:nap", A=text), standard="it") == {"A": {"guaglione"}}


def test_an_edition_of_several_regions_is_not_spread_evenly():
    nap = {"chisto": 50, "pure": 50, "raro": 1}
    both = pd.concat([counts("wikipedia:nap", A=nap, B=nap), counts("wikipedia:vec", C={"xe": 9, "pure": 9})])
    assert by_region(both) == {"A": {"chisto"}, "B": {"chisto"}, "C": {"xe"}}
    assert by_region(counts("wikipedia:nap", A=nap, B=nap)) == {
        "A": {"chisto", "pure"},
        "B": {"chisto", "pure"},
    }


def test_a_list_keeps_all_but_standard_words_and_those_of_every_region():
    lists = listed(A="bischero mona ciao uagliò tutt", B="uagliò brrr tutt", C="pirla tutt")
    expected = {"A": {"bischero", "mona", "uagliò"}, "B": {"uagliò", "brrr"}, "C": {"pirla"}}
    assert by_region(lists, standard="it", max_words=1) == expected


def test_a_dictionary_site_names_each_word_once():
    assert by_region(counts("dialettando", A={"frut": 1, "bambino": 1}), standard="it") == {"A": {"frut"}}


def test_only_a_region_short_of_words_takes_those_seen_once():
    many = [f"zq{a}{b}" for a in "aeiou" for b in "klmn"]
    train = posts(A=[" ".join(many)] * 2 + ["annamo"], B=["jamme a casa"])
    assert by_region(NO_COUNTS, train, standard="it") == {"A": set(many), "B": {"jamme"}}


def test_the_most_frequent_words_fill_the_limit():
    assert by_region(counts("wikipedia:x", A={"aa": 2, "bo": 4, "ce": 3}), max_words=2) == {"A": {"bo", "ce"}}


def test_no_words_give_an_empty_table():
    vocabulary = build_vocabulary(count_words([]), posts(A=["[URL] 12"]), Lexicon(standard="it"))
    assert vocabulary.empty
    assert vocabulary.columns.tolist() == ["region", "word", "source", "count"]


def test_an_unknown_language_is_named():
    with pytest.raises(InputError, match=r"'ita' is none of: .* it,"):
        build_vocabulary(NO_COUNTS, None, Lexicon(standard="ita"))


@pytest.mark.parametrize(
    ("setting", "language", "kept"),
    [("auto", "it", {"frut"}), ("auto", "rm", {"frut", "bambino"}), (None, "it", {"frut", "bambino"})],
)
def test_the_standard_language_is_the_area_s_unless_set(setting, language, kept):
    words = counts("dialettando", A={"frut": 1, "bambino": 1})
    assert set(build_vocabulary(words, None, Lexicon(standard=setting), language)["word"]) == kept


def test_each_source_s_share_and_each_region_without_words_are_reported(caplog):
    caplog.set_level("INFO")
    words = counts("dialettando", A={"frut": 1, "bambino": 1}, B={"casa": 1, "pane": 1})
    build_vocabulary(words, posts(C=["[URL]"]), Lexicon(standard="it"), regions=["A", "D"])
    assert "dialettando: 1 of its 4 distinct words are dialect (25%)." in caplog.text
    assert "No dialect word was found for: B, C, D" in caplog.text
