import pickle
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.text.reader import AS_WRITTEN, Reading
from isogloss.text.standard import respelling
from isogloss.text.tokens import CUT, OTHER_SCRIPT

READING = Reading()
PRIVATE = [
    *[
        "@ana",
        "@ana_88:",
        "@ana.example.social",
        "@ana@example.org",
        "u/ana_88",
        "/u/ana_88",
        "@Đorđe",
        "＠ａｎａ",
    ],
    *["ana@example.org", "ana.b+c@mail.example.co.uk", "3331234567ana@example.org", "@a\u200bna"],
    *["https://example.org/a?b=1", "HTTP://EXAMPLE.ORG", "www.example.org/a", "example.org", "t.co/Ab1"],
    *[
        "example.it/",
        "ana.dev",
        "anna.o'neil@example.org",
        "https://example.org/wiki/東京タワー",
        "WWW.example.museum",
        "+39 333 123 4567",
        "(044) 123-45-67",
        "079/1234567",
        "+1.415.555.0100",
    ],
    *["RT @ana:", "rt @ana:", "[USER]", "RT [USER]:", "[URL]"],
]


def words(text, reading=READING):
    return reading.tokens([text], CUT).spellings()


@pytest.mark.parametrize("private", PRIVATE)
def test_what_points_to_a_person_is_not_read(private):
    assert READING.clean([f"{private} daje", f"daje {private}", f"daje {private} regà"]) == [
        *["daje", "daje", "daje regà"]
    ]


@pytest.mark.parametrize(
    "text",
    [
        *["'a pizza d''a nonna", "bella città", "tʰɛxtə wɪːɾ", "maᵉs 1ª", "schöö gsii", "alle 12.30 del 3/4"],
        *[
            "bene.Poi vado",
            "bene.Io vado",
            "casa.no go",
            "znam.ja sam",
            "ciao.e/o altro",
            "amig@s de tod@s",
            "ja...nei",
            "z.B. so",
            "ART e CARTA",
            "1000 e 20000",
            "e/o su/giù",
            "tre @ casa",
        ],
    ],
)
def test_language_is_kept(text):
    assert READING.clean([text]) == [text]


@pytest.mark.parametrize(
    ("noisy", "plain"),
    [
        ("𝐀𝐧𝐜𝐮𝐨 𝓷𝓸 ｇｏ ⓥⓞⓘⓐ ﬁa", "Ancuo no go voia fia"),
        ("An\u00adcuo n\u200bo \u202ago\u202c vo\ufe0fia\u00a0\ufeff", "Ancuo no go voia"),
        ("&quot;l&#39;è&quot; &amp; &#x27;a &amp;lt;3 a&regione", "l'è & 'a <3 a&regione"),
        ("«ciao» “bela” „so“", "ciao bela so"),
        ("‘ciao bela’", "ciao bela"),
        ("ciaooo belllllaaAA siii ciaooo! schööön ahhh", "ciao bella si ciao! schön ah"),
        ("citta\u0300", "città"),
        ("cittàaaa dormìiii", "città dormì"),
        ("A\u0336n\u0336c\u0336 🅰🅽🅲", "Anc ANC"),
        ("مـــرحبا", "مرحبا"),
    ],
)
def test_noise_is_taken_out(noisy, plain):
    assert words(noisy) == words(plain, Reading(noise=True))


@given(
    st.sampled_from(PRIVATE[:-5]),
    st.sampled_from(["...", "(", "!", "東京", "😂", "\n"]),
    st.sampled_from(".,!)…"),
)
def test_punctuation_round_an_address_does_not_save_it(private, before, after):
    assert not re.search("[a-z0-9]", READING.clean([f"{before}{private}{after} "])[0].lower())


@pytest.mark.parametrize("unit", ["a.", "a@", "@a.", "RT.", "a.com+", "1234567a", "u/", "://", "a-", "+(1 "])
def test_the_longest_text_of_near_addresses_leaves_the_words_round_it(unit):
    """With a pattern that went back over the text for each cue, this would take minutes."""
    [cleaned] = READING.clean([f"daje {unit * (99_000 // len(unit))} regà"])
    assert cleaned.startswith("daje") and cleaned.endswith("regà")


def test_handles_can_be_read_but_links_are_not():
    assert words("RT @ana: daje https://example.org", Reading(handles=True)) == ["@ana", ":", "daje"]
    assert AS_WRITTEN.clean(["RT @ana: [URL] siii"]) == ["RT @ana: [URL] siii"]


def test_a_second_script_is_respelled_and_marked():
    assert words("Ђе си, љубави", Reading(respelling=respelling("sh"))) == [
        *words("Đe si, ljubavi"),
        OTHER_SCRIPT,
    ]
    assert words("ciao @Ђоле", Reading(respelling=respelling("sh"))) == ["ciao"]
    assert words("國語", Reading(respelling=respelling("zh"))) == ["国语", OTHER_SCRIPT]


@given(st.lists(st.text("ab љђь", max_size=20), max_size=5))
def test_respelling_is_what_translate_does(texts):
    table = {"љ": "lj", "ђ": "đ", "ь": ""}
    expected = [
        text.translate(str.maketrans(table)) + f" {OTHER_SCRIPT}" * bool(set(text) & set(table))
        for text in texts
    ]
    assert Reading(respelling=table, noise=True).clean(texts) == expected


@given(st.lists(st.text("ae ,\u0300ﬁ𝐀\u200b", max_size=20), max_size=5))
def test_rewriting_a_texts_odd_words_is_rewriting_all_of_it(texts):
    whole = [unicodedata.normalize("NFKC", text.replace("\u200b", "")) for text in texts]
    assert READING.clean(texts) == READING.clean(whole)


def test_place_names_can_be_hidden():
    reading = Reading(hidden_places=["Beograd", "Novi Sad", "Niš", "Ancona"])
    assert words("u BEOGRADU i #niš, novi sad d'Ancona", reading) == ["u", "i", "#", ",", "d'"]
    assert words("novi ništa sad", reading) == ["novi", "ništa", "sad"]


@given(st.lists(st.text(max_size=40) | st.text("ao@./:[R T&;1'\n\u200b", max_size=40), max_size=5))
def test_a_text_reads_the_same_beside_any_other(texts):
    assert READING.clean(texts) == [READING.clean([text])[0] for text in texts]


def test_a_reading_can_be_pickled_after_use():
    assert (
        pickle.loads(pickle.dumps(READING)).clean(["@ana ciaooo"])
        == READING.clean(["@ana ciaooo"])
        == ["ciao"]
    )
