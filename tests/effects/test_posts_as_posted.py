"""Reposts, quotations, links and empty reviews, with the bundled models."""

import json

import pytest

import spacy_medssl
from spacy_medssl.cli import main

REPORTS = "Lipitor gave me muscle pain", "developed hives after taking bactrim"
WRAPPINGS = [
    "RT @ann: {} https://t.co/Ab3dE9xYz1",
    "@ann @bob {}",
    '"{}"',
    "{} www.example.org/a",
]


@pytest.fixture(scope="module")
def nlp():
    return spacy_medssl.load_effects()


@pytest.fixture
def pet(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stopped:
            main(["pet", *arguments])
        assert stopped.value.code == code
        return "".join(capsys.readouterr())

    return run


def effects(doc):
    return [(span.id_, span.label_) for span in doc.spans["effects"]]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("text", REPORTS)
def test_what_a_platform_adds_changes_no_effect(nlp, text, wrapping):
    assert effects(nlp(wrapping.format(text))) == effects(nlp(text)) != []


@pytest.mark.parametrize(
    "text",
    ["Got a rash from amoxicillin", "diarrhea from the metformin", "itchy on codeine"],
)
def test_a_plain_statement_gives_its_effect(nlp, text):
    assert len(effects(nlp(text))) == 1


@pytest.mark.parametrize("text", REPORTS)
def test_hashtags_change_no_role(nlp, text):
    doc = nlp(f"{text} #health #monday", disable=["pet_textcat"])
    assert effects(doc) == effects(nlp(text))


@pytest.mark.parametrize("mark", [">", "> ", "&gt; "])
def test_a_quoted_line_is_not_the_writers(nlp, mark):
    quoted = f"{mark}Lexapro gave me terrible nausea\n\n"
    assert not nlp(f"{quoted}Did you ask your doctor?")._.pet
    assert effects(nlp(f"{quoted}Lexapro gave me insomnia")) == [
        ("escitalopram", "Insomnia")
    ]
    assert effects(nlp(quoted)) == [("escitalopram", "Nausea")]


def test_a_heading_is_read_and_a_preamble_is_not(nlp):
    doc = nlp.make_doc("Hello all. What I take it for:\n\nanxiety")
    doc._.reviewed_medicine = "Zoloft"
    _, (window,) = nlp.get_pipe("pet_effects").read(nlp(doc, disable=["pet_textcat"]))
    assert "take it for" in window.doc.text and "hello" not in window.doc.text


def test_more_than_is_no_quotation(nlp):
    doc = nlp("Update\n>3 weeks on Lexapro and it still gives me nausea")
    assert effects(doc) == [("escitalopram", "Nausea")]


@pytest.mark.parametrize("text", ["", " ", "-", "...", "[deleted]"])
def test_an_empty_review_is_no_pet(nlp, text):
    doc = nlp.make_doc(text)
    doc._.reviewed_medicine = "Zoloft"
    assert nlp(doc).cats["PET"] < 0.01


def test_clean_and_select_know_a_repost(pet, tmp_path):
    posts = [wrapping.format(REPORTS[0]) for wrapping in ["{}", *WRAPPINGS]]
    (tmp_path / "a.txt").write_text("\n".join([*posts, "Prozac = no libido"]))
    pet("clean", "a.txt", "-o", "pool.jsonl")
    assert len((tmp_path / "pool.jsonl").read_text().splitlines()) == 2
    pet("select", "bundled", "a.txt", "-o", "sheet.csv")
    assert len((tmp_path / "sheet.csv").read_text().splitlines()) == 1 + 2


@pytest.mark.parametrize("ellipsis", ["…", "...", " https://t.c…"])
def test_a_cut_retweet_yields_to_its_original(pet, tmp_path, ellipsis):
    opening = "Lipitor gave me muscle pain all through the last week of my holiday"
    cut = [f"RT @{name}: {opening} an{ellipsis}" for name in ("ann", "bob")]
    whole = [f"{opening} and it gave me {effect} too" for effect in ("nausea", "hives")]
    for name, posts in ("cut", cut), ("whole", whole):
        (tmp_path / f"{name}.txt").write_text("\n".join(posts), "utf-8")
        pet("effects", "bundled", f"{name}.txt", "-o", f"{name}.jsonl")
    assert "\tMyalgia\t1\t" in pet("report", "cut.jsonl")
    report = pet("report", "cut.jsonl", "whole.jsonl")
    assert "4 posts read, 2 reposts" in report
    assert "\tMyalgia\t2\t" in report and "\tNausea\t1\t" in report


def test_clean_keeps_each_writers_short_review(pet, tmp_path):
    rows = "Remeron,weight gain,a", "Remeron,weight gain,b", "Remeron,Weight gain.,b"
    others = "#N/A,weight gain,c", "Remeron,-,d"
    (tmp_path / "a.csv").write_text("\n".join(["drug,text,by", *rows, *others]))
    columns = "--medicine-column", "drug", "--author-column", "by"
    pet("clean", "a.csv", *columns, "-o", "pool.jsonl")
    pool = map(json.loads, (tmp_path / "pool.jsonl").read_text().splitlines())
    assert [post["author"] for post in pool] == ["a", "b"]


def test_files_of_one_name_hold_different_reviews(pet, tmp_path):
    for site in "a", "b":
        (tmp_path / site).mkdir()
        (tmp_path / site / "reviews.csv").write_text("drug,text\nRemeron,weight gain")
        options = "--medicine-column", "drug", "-o", f"{site}.jsonl"
        pet("effects", "bundled", f"{site}/reviews.csv", *options)
    assert "2 posts read, 0 reposts" in pet("report", "a.jsonl", "b.jsonl")
    assert "-o effects.jsonl" in pet("report", "a/reviews.csv", code=1)


def test_an_author_is_one_writer_however_spelt(pet, tmp_path):
    found = [{"ingredient": "a", "hpo_id": "HP:0002018"}]
    authors = enumerate(["Ann", "ann", "@Ann ", "Anonymous", "bob"])
    rows = ({"id": str(n), "author": a, "effects": found} for n, a in authors)
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "\tNausea\t5\t2\t" in pet("report", "a.jsonl")
