"""What the ontology's own names show about words: their forms and stand-ins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from ...hpo.annotator.wordings import names_of
from ...hpo.matcher import word_families
from ...ontology import Ontology

Phrase = tuple[str, ...]

FUNCTION_WORDS = frozenset(
    "a an and are at by for in is of on or the to was were with".split()
)
_WORD = re.compile(r"[^\W_]+")
_LONGEST_SWAP = 3
_RELIABLE = 0.15


class Swap(NamedTuple):
    words: Phrase
    reliability: float
    """The share of the terms with the old phrase that also have a name with this."""
    beside: frozenset[str]
    """If any, it holds only in names with one of these meanings."""


class Vocabulary:
    def __init__(self, ontology: Ontology, words: Iterable[str] = ()) -> None:
        families = word_families(ontology, words)
        self.inflections = {w: group for group in families.inflections for w in group}
        self.derivations = {w: group for group in families.derivations for w in group}
        self._meaning = {w: group[0] for group in families.equivalents for w in group}
        self.names = {
            term.id: [name.lower() for name in names_of(term) if ", " not in name]
            or [term.name.lower()]
            for term in ontology.values()
        }
        self._owners: dict[frozenset[str], set[str]] = defaultdict(set)
        for hpo_id, names in self.names.items():
            for name in names:
                self._owners[self.meaning(name)].add(hpo_id)
        self.swaps = self._mine_swaps()

    def meaning(self, text: str) -> frozenset[str]:
        """A key that is the same across word order, word form and plain synonyms."""
        words = _WORD.findall(text)
        known = self._meaning
        return frozenset(known.get(w, w) for w in words if w not in FUNCTION_WORDS)

    def owners(self, text: str) -> set[str]:
        """The terms that have a name of the same meaning."""
        return self._owners.get(self.meaning(text), set())

    def names_another(self, text: str, hpo_id: str) -> bool:
        owners = self.owners(text)
        return bool(owners) and hpo_id not in owners

    def lemmas(self, words: Iterable[str]) -> Phrase:
        return tuple(self.inflections.get(word, (word,))[0] for word in words)

    def _mine_swaps(self) -> dict[Phrase, list[Swap]]:
        """Phrases that stand for each other in the names of one term."""
        holders: Counter[Phrase] = Counter()
        counts: Counter[tuple[Phrase, Phrase]] = Counter()
        company: dict[tuple[Phrase, Phrase], set[str]] = defaultdict(set)
        whole = set()
        for names in self.names.values():
            split = [tuple(name.split()) for name in names]
            if len(split) < 2:
                continue
            holders.update({words[s:e] for words in split for s, e in runs(words)})
            pairs = {_difference(a, b): a for a, b in permutations(split, 2)}
            counts.update(pairs.keys())
            for (old, new), words in pairs.items():
                if old == words:
                    whole.add((old, new))
                company[old, new] |= self.meaning(" ".join(set(words) - set(old)))
        swaps = defaultdict(list)
        for (old, new), count in sorted(counts.items()):
            if self._may_replace(old, new):
                reliability = count / (holders[old] + 2)
                is_general = reliability >= _RELIABLE and (
                    count > 2 or (old, new) in whole
                )
                beside = frozenset(() if is_general else company[old, new])
                if is_general or (beside and reliability >= _RELIABLE / 5):
                    swaps[old].append(Swap(new, reliability, beside))
        return dict(swaps)

    def _may_replace(self, old: Phrase, new: Phrase) -> bool:
        return (
            0 < len(old) <= _LONGEST_SWAP >= len(new) > 0
            and FUNCTION_WORDS.isdisjoint({old[0], old[-1], new[0], new[-1]})
            and not self.meaning(" ".join(new)) < self.meaning(" ".join(old))
        )


def runs(words: Phrase, longest: int = _LONGEST_SWAP) -> Iterator[tuple[int, int]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + longest, len(words)) + 1):
            yield start, end


def _difference(first: Phrase, second: Phrase) -> tuple[Phrase, Phrase]:
    """What is left of two names without their common beginning and end."""
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    return first, second
