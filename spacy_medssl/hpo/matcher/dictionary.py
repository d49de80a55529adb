"""From a doc to its dictionary mentions, each with a score."""

from functools import lru_cache

from spacy.tokens import Doc

from ...ontology import Ontology
from ..mentions import Mention
from .abbreviations import Abbreviations
from .grammar import Link
from .index import load_index
from .names import Rank
from .passage import Passage, Reader
from .search import Form, Hit, search
from .sieve import Sieve

SOURCE = "dictionary"

# Each departure from a listed wording costs a share of the precision, as measured on
# the tuning sets.
_LISTED = 0.9
_LINK_SHARE = dict(
    zip(Link, (1, 0.99, 0.97, 0.93, 0.88, 0.87, 0.8, 0.75, 0.7), strict=True)
)
_FORM_SHARE = dict(zip(Form, (1, 0.95, 0.86, 0.85), strict=True))
_RANK_SHARE = dict(zip(Rank, (1.1, 1, 1, 0.96, 0.94, 0.84), strict=True))
_ABBREVIATION_SCORE = {"defined": 0.9, "listed": 0.85, "context": 0.75}
_LOOSE_BELOW = 0.8


class Dictionary:
    """An ontology's index, with the caches that build up as it is used."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._index = load_index(ontology)
        self._read = Reader(self._index.lexicon)
        self._sift = Sieve(self._index, ontology)

    def mentions(self, doc: Doc, nested: bool) -> list[Mention]:
        """All mentions, those that overlap included."""
        passage = self._read(doc)
        hits = self._sift(search(passage, self._index), passage, nested)
        mentions = [_mention(hit, passage) for hit in hits]
        abbreviations = Abbreviations(passage, hits, self._index, self._ontology)
        for place, hpo_id, basis in abbreviations.find():
            token, score = passage.tokens[place], _ABBREVIATION_SCORE[basis]
            mentions.append(Mention(token, token + 1, hpo_id, score, SOURCE))
        return mentions


@lru_cache(maxsize=2)
def dictionary_of(ontology: Ontology) -> Dictionary:
    return Dictionary(ontology)


def _mention(hit: Hit, passage: Passage) -> Mention:
    places, name, tokens = hit.places, hit.name, passage.tokens
    start = tokens[places[0] - len(name.before)]
    end = tokens[passage.end_of(places[-1]) - 1 + len(name.after)] + 1
    gaps: list[int] = []
    if hit.link > Link.MODIFIED:
        own = {tokens[i] for i in places}
        for i, j, link in zip(places, places[1:], hit.links, strict=False):
            if link > Link.MODIFIED and link != Link.NARROWED:
                between = range(tokens[passage.end_of(i)], tokens[j])
                gaps += (token - start for token in between if token not in own)
    score = _score(hit.link, hit.form, name.rank, len(places) == 1)
    return Mention(
        start,
        end,
        name.hpo_id,
        score,
        SOURCE,
        gaps=tuple(gaps),
        loose=score < _LOOSE_BELOW,
    )


@lru_cache
def _score(link: Link, form: Form, rank: int, is_single: bool) -> float:
    score = _LISTED * _LINK_SHARE[link] * _FORM_SHARE[form] * _RANK_SHARE[Rank(rank)]
    return round(score * (0.85 if is_single and form else 1), 2)
