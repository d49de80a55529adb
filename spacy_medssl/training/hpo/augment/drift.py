"""Tell a paraphrase from a translation that went wrong."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy
from spacy.util import minibatch
from thinc.api import to_numpy

from ....encoder import build_encoder
from ....hpo.annotator.cells import unit_rows
from ....ontology import Ontology
from ....text import blank_pipeline
from ..vocabulary import FUNCTION_WORDS, Vocabulary
from .pivoting import Wording

Embed = Callable[[Sequence[str]], numpy.ndarray]

_WORD = re.compile(r"[^\W_]+")
# An encoder puts opposites side by side, so these are told apart by their words.
_DIRECTIONS = {
    "more": r"high\w*|increas\w+|elevat\w+|raised|excess\w*|gain\w*|hyper\w+|tachy\w+"
    r"|over\w+|fast|rapid|accelerat\w+|long(?:er)?|elongat\w+|tall|(?:en)?larg\w+|big"
    r"|macro\w+|\w+megaly|wide\w*|broad\w*|dilat\w+|thick\w*",
    "less": r"low\w*|decreas\w+|reduc\w+|diminish\w+|deficien\w+|insufficien\w+"
    r"|lack\w*|poor\w*|weak\w*|hypo\w+|brady\w+|under\w+|slow\w*|delay\w*|short\w*"
    r"|small\w*|little|micro\w+|narrow\w*|thin(?:ning|ness)?|\w+penia|absen\w+|no|not"
    r"|without|loss|lost|unable|inability",
    "normal": r"normal|good|healthy",
    "left": r"left",
    "right": r"right",
}


def directions(text: str) -> set[str]:
    return {
        direction
        for direction, words in _DIRECTIONS.items()
        if re.search(rf"\b(?:{words})\b", text)
    }


def mean_vectors(encoder_name: str) -> Embed:
    encoder = build_encoder(encoder_name).initialize()
    tokenizer = blank_pipeline().tokenizer

    def embed(texts: Sequence[str]) -> numpy.ndarray:
        batches = map(encoder.predict, minibatch(map(tokenizer, texts), 512))
        means = [to_numpy(tokens.mean(axis=0)) for batch in batches for tokens in batch]
        return unit_rows(numpy.stack(means))

    return embed


class Judge:
    def __init__(
        self, ontology: Ontology, words: Iterable[str], embed: Embed, similarity: float
    ) -> None:
        """`words` are those of the training text; with the ontology's, all English."""
        words = list(words)
        self._ontology, self._vocabulary = ontology, Vocabulary(ontology, words)
        self._embed, self._similarity = embed, similarity
        names = (name for own in self._vocabulary.names.values() for name in own)
        self._english = {*words, *_WORD.findall(" ".join(names))}

    def sift(
        self, spans: Sequence[Wording], texts: Sequence[str]
    ) -> tuple[list[Wording], Counter[str]]:
        """The distinct texts that paraphrase their spans, and why others do not."""
        faults: Counter[str] = Counter()
        passed: dict[Wording, None] = {}
        for span, text in zip(spans, texts, strict=True):
            wording = Wording(span.hpo_id, text)
            if fault := "repeated" if wording in passed else self.fault(span, text):
                faults[fault] += 1
            else:
                passed[wording] = None
        kept = self._nearest_their_own(list(passed), spans) if passed else []
        return kept, faults + Counter(drifted=len(passed) - len(kept))

    def fault(self, span: Wording, text: str) -> str | None:
        """What the words alone show to be wrong with a paraphrase, if anything."""
        vocabulary, words = self._vocabulary, _WORD.findall(text)
        names = vocabulary.names[span.hpo_id]
        if not words:
            return "untranslated"
        if words[-1] in FUNCTION_WORDS or len(set(words)) < len(words):
            return "garbled"
        if self._key(text) in map(self._key, [span.text, *names]):
            return "unchanged"
        if not self._english.issuperset(words):
            return "not English"
        if vocabulary.names_another(text, span.hpo_id):
            return "another concept"
        before, after = directions(span.text), directions(text)
        if not before <= after <= before | directions(" ".join(names)):
            return "direction"
        is_part = vocabulary.meaning(text) < vocabulary.meaning(span.text)
        return "incomplete" if is_part and not vocabulary.owners(text) else None

    def _key(self, text: str) -> tuple[str, ...]:
        return self._vocabulary.lemmas(_WORD.findall(text))

    def _nearest_their_own(
        self, wordings: Sequence[Wording], spans: Sequence[Wording]
    ) -> list[Wording]:
        """Those that mean one of their concept's names, or lie near and nearest it."""
        # The likely rivals are the other common concepts and the broader ones.
        common = {span.hpo_id for span in spans}
        rivals = common.union(*(self._ontology[hpo_id].parents for hpo_id in common))
        names = self._vocabulary.names
        known = sorted({*spans, *(Wording(i, n) for i in rivals for n in names[i])})
        vectors = self._embed([wording.text for wording in (*wordings, *known)])
        similarities = vectors[: len(wordings)] @ vectors[len(wordings) :].T
        return [
            wording
            for wording, row in zip(wordings, similarities, strict=True)
            if wording.hpo_id in self._vocabulary.owners(wording.text)
            or (
                row.max() >= self._similarity
                and known[row.argmax()].hpo_id == wording.hpo_id
            )
        ]
