import bz2
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.config.lexicon import Lexicon
from isogloss.errors import InputError
from isogloss.lexicon.dialect_text import count_words
from isogloss.lexicon.vocabulary import build_vocabulary
from isogloss.lexicon.wikipedia import parse_dump
from isogloss.lexicon.wikitext import running_text, sentences_of

ARTICLE = """{{Infobox|nomme=Napule|foto=[[File:a.jpg|200px]]}}
[[Fiùra:b.jpg|thumb|left|Na foto d'o [[mare]] bello assaje.]]
'''Napule''' (''Naples'' in English) è na [[cità|cetà]] granne<ref>A book, page 3.</ref>.
Tene 'o [[mare]]&nbsp;pure.
== Storia antica assaje. ==
{| class="wikitable"
| Na cella cu parole. || ancora
|}
* Nu libbro int'a na lista.
<!-- Nu cummento annascuso ccà. -->
Ce sta <small>nu</small> pino ''Pinus pinea'' <math>x^2</math>auto [http://example.org a link].
__NOTOC__
[[Categurìa:Cetà d'Italia]] [[en:Naples]]"""


def sentences(wikitext):
    return sentences_of(running_text(wikitext))


def page(text, namespace=0, extra=""):
    return f"<page><ns>{namespace}</ns>{extra}<revision><text>{escape(text)}</text></revision></page>"


def dump(*pages):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'.encode()
    )


def parse(path, regions=("Campania",)):
    parse_dump(path, "nap", list(regions), path.parent / "out.parquet")
    return pd.read_parquet(path.parent / "out.parquet")


def test_only_prose_is_left():
    assert list(sentences(ARTICLE)) == [
        "Napule è na cetà granne.",
        "Tene 'o mare pure.",
        "Ce sta nu pino auto .",
    ]


MARKUP = ["{{", "}}", "[[", "]]", "{|", "|}", "|", "<ref>", "</ref>", "''", "'''", "==", "\n", "&#xD800;"]


@given(st.lists(st.sampled_from([*MARKUP, " chesta è na frase. "]), max_size=30))
def test_broken_markup_never_comes_through(pieces):
    assert set("".join(sentences("".join(pieces)))) <= set(" chesta è na frase.'")


def test_a_folder_gives_its_articles_for_each_region(tmp_path):
    (folder := tmp_path / "dump").mkdir()
    others = [page("Chesta è na chiacchiera.", 1), page("Chisto è nu rinvio.", extra="<redirect/>"), page("")]
    whole = dump(page("Chisto è nu cunto."), *others)
    (folder / "a.xml.bz2").write_bytes(bz2.compress(whole[:100]) + bz2.compress(whole[100:]))
    (folder / "b.xml").write_bytes(dump(page("Chella è na canzona.")))
    assert parse(folder, ["Campania", "Molise"]).to_numpy().tolist() == [
        ["wikipedia:nap", region, text]
        for text in ["Chisto è nu cunto.", "Chella è na canzona."]
        for region in ["Campania", "Molise"]
    ]


def test_stubs_from_one_pattern_count_five_times(tmp_path):
    towns = [f"Pa{a}{b}" for a in "bcdfg" for b in "aeiou"]
    stubs = [
        page(f"'''{town}''' è nu comune 'e {n} crestiane d'a pruvincia 'e [[{town}]].")
        for n, town in enumerate(towns)
    ]
    (tmp_path / "a.xml").write_bytes(dump(*stubs, page("Stu comune tene na storia longa.")))
    texts = parse(tmp_path / "a.xml")["text"]
    assert texts.str.contains("crestiane").tolist() == [True] * 5 + [False]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml.bz2", bz2.compress(dump(page("Chisto è nu cunto.")))[:-20], "cannot be read"),
        ("a.xml.bz2", b"<html>Not found</html>", "cannot be read"),
        ("a.xml", dump(page("Chisto è nu cunto."))[:-5], "cannot be read"),
        ("a.xml", b"", "cannot be read"),
        ("a.xml", dump(page("{{stub}}")), "no article"),
    ],
    ids=["cut bz2", "not bz2", "cut xml", "empty", "no prose"],
)
def test_a_bad_dump_is_named_and_gives_no_file(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        parse(tmp_path / name)
    assert not (tmp_path / "out.parquet").exists()


def test_the_friulian_wikipedia_gives_friulian_words(real_data, tmp_path):
    with bz2.open(next((real_data / "wikipedia").glob("furwiki*"))) as whole:
        first_pages = whole.read(1_000_000).rpartition(b"<page>")[0]
    (tmp_path / "fur.xml").write_bytes(first_pages + b"</mediawiki>")
    parse_dump(tmp_path / "fur.xml", "fur", ["Friuli"], tmp_path / "fur.parquet")
    words = build_vocabulary(count_words([tmp_path / "fur.parquet"]), None, Lexicon(standard="it"))["word"]
    assert {"ancje", "plui", "lenghe", "cun"} <= set(words[:100])
    assert not {"thumb", "px", "ref", "jpg", "http", "the", "della", "udin", "isbn"} & set(words)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("d''a", "d''a"),
        ("d&#39;&#39;a", "d''a"),
        ("d&apos;&#x27;a", "d''a"),
        ("d<nowiki>''</nowiki>a", "d''a"),
        ("d'<nowiki/>'a", "d''a"),
        ("d{{'}}o", "d'o"),
        ("d{{'}}{{ ' }}o", "d''o"),
        ("d''[[a cità]]", "d''a cità"),
        ("d''a cità p''o mare cu''na varca", "d''a cità p''o mare cu''na varca"),
        ("d'' a cità d'' o", "d'' a cità d'' o"),
        ("d''a ''Storia d''o mare'' d''o", "d''a d''o"),
        ("d'''''a cità'''", "d''a cità"),
        ("l'''Eneide'' di", "l' di"),
        ("l'''Eneide'' e l'''Odissee''", "l' e l'"),
        ("l''''autôr''' e '''R'''ead", "l'autôr e Read"),
        ("l''''''Orlando'''''", "l'"),
        ("l{{'}}''Eneide''", "l'"),
        ("''''O sole'''", "'O sole"),
        ("''{{lang|la|x}}'' e", "e"),
        ("a 15'' e 20''", "a 15'' e 20''"),
        ("''maje chiusa", "maje chiusa"),
        ("''Titolo'' a mare''", "a mare"),
        ("bella{{nbsp}}assaje", "bella assaje"),
    ],
)
def test_apostrophes_that_are_spelling_stay(written, read):
    text = f"Chesta è 'a chiazza {written} cità. Sta vicino ô mare."
    assert list(sentences(text)) == [f"Chesta è 'a chiazza {read} cità.", "Sta vicino ô mare."]


@given(st.lists(st.sampled_from(["d''a", "p''o", "''Titolo''", "l'''Opera''", "'''nomme'''", "'o", "mare"])))
def test_italics_and_spelling_mix_in_any_order(words):
    read = {"''Titolo''": "", "l'''Opera''": "l'", "'''nomme'''": "nomme"}
    expected = ["Chesta", "è", *filter(None, (read.get(word, word) for word in words)), "ccà."]
    assert list(sentences(f"Chesta è {' '.join(words)} ccà.")) == [" ".join(expected)]


@pytest.mark.parametrize(
    ("between", "prose"),
    [
        ("", ["東京は日本の首都である。", "「人口は多い。」", "面積は3.5です！"]),
        (" ", ["यह एक वाक्य है।", "यह दूसरा वाक्य है॥"]),
        (" ", ["یہ ایک جملہ ہے۔", "کیا یہ دوسرا ہے؟"]),
        (" ", ["Սա մի նախադասություն է։", "ይህ አንድ ዓረፍተ ነገር ነው።"]),
        (" ", ['Al dîs "o voi vie."', "Po al è muart."]),
    ],
)
def test_every_script_s_stops_end_sentences(between, prose):
    assert list(sentences(between.join([*prose, "Senza fine ccà"]))) == prose


def test_the_share_of_text_kept_is_reported(tmp_path, caplog):
    (tmp_path / "a.xml").write_bytes(
        dump(page("Chisto è nu re.\n* Na lista longa longa longa longa longa e"))
    )
    parse(tmp_path / "a.xml")
    assert "wikipedia:nap: kept 25% of its text (11 letters). Left out: lists" in caplog.text
