import random
import unicodedata
from itertools import groupby, pairwise

from harness import expect_error

CASES = {
    "Red  SHOES, size-42!": ["red", "shoes", "size", "42"],
    "Größe ÉTÉ Привет": ["größe", "été", "привет"],
    "İSTANBUL ΟΔΟΣ οδος": ["istanbul", "οδοσ", "οδοσ"],
    "USB充电器": ["usb", "充电", "电器"],
    "猫": ["猫"],
    "東京タワー。猫a|b 犬": ["東京", "京タ", "タワ", "ワー", "猫", "a", "b", "犬"],
    "𠮷野家": ["𠮷野", "野家"],
    "한국어 हिन्दी": ["한국어", "हिन्दी"],
    "it's 100% a\\b_c\n{{x}} 🙂": ["it", "s", "100", "a", "b", "c", "x"],
    " ?! ": [],
    "": [],
}


def tokens_by_row(db, texts, for_search=False):
    db.load("texts", [{"id": n, "Body Text": text} for n, text in enumerate(texts)])
    found = [[] for _ in texts]
    rows = db.query("{{ trainset.token_rows(ref('texts'), 'Body Text', 'id', for_search) }}", for_search=for_search)
    for row in sorted(rows, key=lambda row: row["token_position"]):
        found[row["id"]].append(row["token"])
        assert row["token_position"] == len(found[row["id"]])
    return found


def test_words_are_lower_cased_and_unspaced_scripts_give_pairs(db):
    assert tokens_by_row(db, [*CASES, None]) == [*CASES.values(), []]


def test_random_text_matches_a_reference_built_on_unicode_names(db):
    def kind(character):
        if unicodedata.name(character, "").startswith(("CJK", "HIRAGANA")):
            return "unspaced"
        return "word" if character.isalnum() else None

    def reference(text):
        for found, run in groupby(text.lower(), kind):
            run = "".join(run)
            if found == "unspaced" and len(run) > 1:
                yield from map("".join, pairwise(run))
            elif found:
                yield run

    generator = random.Random(0)
    texts = ["".join(generator.choices("aBÜ7 |.。猫犬の", k=generator.randrange(12))) for _ in range(300)]
    assert tokens_by_row(db, texts) == [list(reference(text)) for text in texts]


def test_search_tokens_keep_plus_and_hash_only_at_the_end_of_a_word(db):
    cases = CASES | {
        "C++ C# c F#.NET": ["c++", "c#", "c", "f#", "net"],
        "C++17, c++/CLI, Galaxy S9+": ["c++", "17", "c++", "cli", "galaxy", "s9+"],
        "red+shoes a+b+c +must #tag no#5 + ## (#)": ["red", "shoes", "a", "b", "c", "must", "tag", "no", "5"],
        "Ｃ＃入門 Ｃ＋＋": ["c#", "入門", "c++"],
    }
    assert tokens_by_row(db, list(cases), for_search=True) == list(cases.values())
    assert tokens_by_row(db, ["C++ ＵＳＢ"]) == [["c", "ｕｓｂ"]]


def test_search_tokens_fold_character_widths_as_nfkc_does(db):
    texts = [f"x{chr(code)}" for code in range(0xFF01, 0xFF5F)]
    folded = [unicodedata.normalize("NFKC", text) for text in texts]
    assert tokens_by_row(db, texts, for_search=True) == tokens_by_row(db, folded, for_search=True)


def test_normalized_text_keeps_null_apart_from_no_words(db):
    db.load("texts", [{"id": n, "body": text} for n, text in enumerate([" Red,  Shoes!", "?", None])])
    rows = db.query("select {{ trainset.normalize_text('body') }} as body from {{ ref('texts') }} order by id")
    assert [row["body"] for row in rows] == ["red shoes", "", None]


def test_an_unknown_column_is_named(db):
    db.load("texts", [{"id": 1, "body": "a"}])
    with expect_error("'title'", "body"):
        db.render("{{ trainset.token_rows(ref('texts'), 'title', keep='id') }}")
