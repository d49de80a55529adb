import pytest
from spacy.tokens import DocBin, SpanGroup

from spacy_medssl import MedsslError, use_ontology
from spacy_medssl.hpo.mentions import Mention, add_mentions
from spacy_medssl.hpo.summary import Summary, patient_summary
from spacy_medssl.ontology import Ontology, Term
from spacy_medssl.text import blank_pipeline

SEIZURE, FOCAL, FEVER = "HP:0001250", "HP:0007359", "HP:0001945"
NOTE = "Seizures, which are focal seizures. No fever."


def mention(hpo_id, **flags):
    return Mention(0, 1, hpo_id, 1.0, "dictionary", **flags)


def denied(hpo_id, **flags):
    return mention(hpo_id, negated=True, **flags)


def make_pipeline():
    nlp = blank_pipeline()
    nlp.add_pipe("hpo_matcher")
    nlp.add_pipe("hpo_context")
    return nlp


@pytest.fixture(scope="module")
def pipeline():
    return make_pipeline()


@pytest.mark.parametrize(
    ("mentions", "observed", "excluded"),
    [
        ([], [], []),
        ([mention(FEVER), mention(SEIZURE), mention(FEVER)], [SEIZURE, FEVER], []),
        ([mention(SEIZURE), mention(FOCAL)], [FOCAL], []),
        ([denied(SEIZURE), denied(FOCAL), denied(SEIZURE)], [], [SEIZURE]),
        ([denied(FEVER), mention(FEVER)], [FEVER], []),
        ([denied(SEIZURE), mention(FOCAL)], [FOCAL], []),
        ([mention(SEIZURE), denied(FOCAL)], [SEIZURE], [FOCAL]),
        ([mention(SEIZURE), denied(SEIZURE), denied(FOCAL)], [SEIZURE], [FOCAL]),
        ([mention(FOCAL, family=True), denied(SEIZURE)], [], [SEIZURE]),
        ([mention(FEVER, uncertain=True), denied(SEIZURE, family=True)], [], []),
    ],
)
def test_rules(mentions, observed, excluded, ontology):
    expected = Summary(tuple(observed), tuple(excluded))
    assert patient_summary(mentions, ontology) == expected


def test_on_the_doc(pipeline):
    doc = pipeline(NOTE)
    assert doc._.hpo_ids == [SEIZURE, FOCAL]
    assert doc._.hpo_summary == ((FOCAL,), (FEVER,))
    assert pipeline("")._.hpo_summary == ((), ())


def test_follows_the_removal_of_a_span(pipeline):
    doc = pipeline(NOTE)
    group = doc.spans["hpo"]
    kept = [span for span in group if span.kb_id_ != FOCAL]
    doc.spans["hpo"] = SpanGroup(doc, spans=kept, attrs=group.attrs)
    assert doc._.hpo_summary == ((SEIZURE,), (FEVER,))


def test_asks_for_context_after_a_span_is_added(pipeline, ontology):
    doc = pipeline("Fever and shaking turns.")
    add_mentions(doc, [Mention(3, 4, SEIZURE, 1.0, "dictionary")], ontology)
    with pytest.raises(MedsslError, match="hpo_context"):
        _ = doc._.hpo_summary
    assert SEIZURE in pipeline.get_pipe("hpo_context")(doc)._.hpo_summary.observed


def test_another_ontology_survives_docbin_and_processes():
    terms = [Term(FEVER, "Fever"), Term(SEIZURE, "Seizure", parents=(FEVER,))]
    nlp = make_pipeline()
    use_ontology(nlp, Ontology("2030-01-01", terms, {}))
    docs = list(nlp.pipe(["Fever and a seizure."] * 2, n_process=2, batch_size=1))
    saved = DocBin(docs=docs).to_bytes()
    restored = DocBin().from_bytes(saved).get_docs(blank_pipeline().vocab)
    assert [doc._.hpo_summary for doc in restored] == [((SEIZURE,), ())] * 2
