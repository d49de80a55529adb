import runpy

import pytest

from spacy_medssl import MedsslError
from spacy_medssl.hpo.scorer import score_predictions
from spacy_medssl.training.hpo.gold_corpora import CORPORA

BY_NAME = {corpus.name: corpus for corpus in CORPORA}
# Documents, spans, document labels, negated spans and discontinuous spans.
COUNTS = {
    "gsc_plus.test": (206, 1949, 1319, 0, 0),
    "gsc_2024.test": (206, 2630, 1659, 0, 0),
    "id68": (68, 865, 793, 8, 0),
    "bc8.dev": (454, 685, 604, 78, 96),
    "gsc_plus.dev": (22, 173, 114, 0, 0),
    "gsc_2024.dev": (22, 270, 164, 0, 0),
    "omim_val": (30, 568, 444, 2, 0),
    "bc8.train": (1716, 2562, 2207, 329, 369),
}


@pytest.mark.parametrize("name", BY_NAME)
def test_counts(assets, name):
    documents = BY_NAME[name].read(assets)
    spans = [span for gold in documents for span in gold.spans]
    assert COUNTS[name] == (
        len({gold.id for gold in documents}),
        len(spans),
        sum(len(gold.hpo_ids) for gold in documents),
        sum(span.negated for span in spans),
        sum(bool(span.parts) for span in spans),
    )
    assert all(0 <= s.start < s.end <= len(g.text) for g in documents for s in g.spans)


def test_offsets_that_miss_their_words_are_moved(tmp_path):
    for folder, content in {
        "corpus": "Fits, then fever and more fever.",
        "ann": "24\t29\tfever\tHP:0001945\tNeg\n0\t4\tseizures\tHP:0001250\n",
    }.items():
        (tmp_path / "hpo/omim_val" / folder).mkdir(parents=True)
        (tmp_path / "hpo/omim_val" / folder / "1").write_text(content)
    [gold] = BY_NAME["omim_val"].read(tmp_path)
    assert [span[:4] for span in gold.spans] == [
        (0, 4, "HP:0001250", False),
        (26, 31, "HP:0001945", True),
    ]
    assert gold.hpo_ids == ("HP:0001250",)


@pytest.mark.parametrize("name", BY_NAME)
def test_a_missing_asset_is_named(tmp_path, name):
    with pytest.raises(MedsslError, match="is missing: run spacy project assets"):
        BY_NAME[name].read(tmp_path)


def test_the_keyword_baseline_has_its_known_scores(assets, repo):
    keywords = runpy.run_path(str(repo / "benchmarks/accuracy.py"))["keywords"]()
    found = {}
    for corpus in (corpus for corpus in CORPORA if not corpus.for_tuning):
        documents = corpus.read(assets)
        texts = [gold.text for gold in documents]
        predicted = keywords["Keywords, all matches"](texts, corpus.nested)
        pairs = zip(documents, predicted, strict=True)
        scores = score_predictions(pairs, nested=corpus.nested)
        found[corpus.name] = round(scores["hpo_exact_f"], 3)
    assert found == {
        "gsc_plus.test": 0.618,
        "gsc_2024.test": 0.683,
        "id68": 0.725,
        "bc8.dev": 0.552,
    }
