"""Turn an ontology into the tables that the matcher searches."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy
import safetensors.numpy
from numpy.typing import NDArray

from ...ontology import Ontology
from .families import build_lexicon
from .keys import compile_keys
from .lexicon import Lexicon, Word
from .names import (
    OTHER,
    Rank,
    Wording,
    counted,
    is_abbreviation,
    joints_of,
    listed_wordings,
)
from .slips import compile_slips
from .tables import read_table
from .variants import Rewriter, rewrites, with_ancestors_wordings

_Name = tuple[list[Word], str, int]
_NEAR = 3
"""How far apart in a name the two words may be that it is filed under."""


def compile_index(ontology: Ontology) -> bytes:
    """Safetensors, as `Index` reads it. It takes some seconds."""
    wordings = sorted(listed_wordings(ontology), key=lambda wording: wording.rank)
    senses = read_table("abbreviations.toml")
    texts = [wording.text for wording in wordings]
    texts += (phrase for pair in rewrites() for phrase in pair)
    traps = read_table("traps.toml")
    texts += traps["people"], traps["bearers"]
    lexicon = build_lexicon(ontology, texts)
    filed = _filed(_with_variants(wordings, lexicon, ontology))
    tables = {
        "lexicon": lexicon.table,
        "abbreviations": _abbreviations(wordings, senses["ambiguous"], ontology),
        "also_words": senses["also_words"].split(),
        "traps": traps,
    }
    bags = [entry.encode() for entry in filed.values()]
    shortenings, meant = compile_slips(lexicon)
    as_json = json.dumps(tables, separators=(",", ":"))
    arrays: dict[str, NDArray[Any]] = {
        "tables": numpy.frombuffer(as_json.encode(), numpy.uint8),
        "bags": numpy.frombuffer(b"".join(bags), numpy.uint8),
        "offsets": numpy.cumsum([0, *map(len, bags)], dtype=numpy.int32),
        **compile_keys(list(filed)),
        "shortenings": shortenings,
        "meant": meant,
    }
    return safetensors.numpy.save(arrays)


def _abbreviations(
    wordings: list[Wording], ambiguous: dict[str, dict[str, str]], ontology: Ontology
) -> dict[str, dict[str, str]]:
    """Each abbreviation's senses, by ID or OTHER, with the cues for each."""
    table: dict[str, dict[str, str]] = defaultdict(dict)
    listed = [wording for wording in wordings if is_abbreviation(wording.text)]
    for text, hpo_id, _ in listed:
        table[text][hpo_id] = ""
    for text, senses in ambiguous.items():
        table[text] |= {
            ontology.resolve(sense) or OTHER: cues for sense, cues in senses.items()
        }
    users: dict[str, dict[str, str]] = defaultdict(dict)
    for text, hpo_id, rank in listed:
        if rank == Rank.USER:
            users[text][hpo_id] = ""
    return table | users


def _with_variants(
    wordings: list[Wording], lexicon: Lexicon, ontology: Ontology
) -> Iterator[_Name]:
    """The wordings, and those of their variants that can mean only one term."""
    rewrite = Rewriter(lexicon)
    names = [
        (rewrite.joined(lexicon.read(text)), hpo_id, rank)
        for text, hpo_id, rank in wordings
        if not is_abbreviation(text)
    ]
    yield from names
    for text, hpo_id, rank in wordings:
        if "-" in text:
            # A text may have a space where the name has a hyphen.
            yield lexicon.read(text), hpo_id, rank
    taken = {_meanings(words) for words, _, _ in names}
    variants = defaultdict(list)
    for cost, hpo_id, words in _variants(names, rewrite, ontology):
        key = _meanings(words)
        has_subject = any(word.kind in "saxlj" for word in words)
        if len(key) > 1 and has_subject and key not in taken:
            variants[key].append((cost, hpo_id, words))
    for rivals in variants.values():
        least = min(cost for cost, _, _ in rivals)
        nearest = {hpo_id: words for cost, hpo_id, words in rivals if cost == least}
        for hpo_id, words in nearest.items():
            if all(hpo_id in ontology.ancestors(i) for i in nearest if i != hpo_id):
                own = counted(words)
                yield words[own[0] : own[-1] + 1], hpo_id, Rank.REWRITTEN


def _variants(
    names: list[_Name], rewrite: Rewriter, ontology: Ontology
) -> Iterator[tuple[int, str, list[Word]]]:
    """Every variant with its cost: two for a rewrite, one for an inexact start."""
    exact = defaultdict(list)
    for words, hpo_id, rank in names:
        for count, variant in rewrite(words):
            yield 2 * count + (rank == Rank.INEXACT), hpo_id, variant
        if Rank.NAME <= rank <= Rank.ADDED:
            exact[hpo_id].append(words)
    for words, hpo_id in with_ancestors_wordings(exact, ontology):
        yield 2, hpo_id, words


def _meanings(words: list[Word]) -> str:
    return "".join(sorted(words[i].meaning for i in counted(words)))


def _filed(names: Iterator[_Name]) -> dict[str, str]:
    """The distinct names in bags, each as text under its meanings in filing order."""
    bags: dict[str, dict[tuple[str, ...], _Name]] = defaultdict(dict)
    for words, hpo_id, rank in names:
        if meanings := _meanings(words):
            same = *(w.lower for w in words if w.kind != "t"), hpo_id
            bags[meanings].setdefault(same, (words, hpo_id, rank))
    counts = Counter("".join(bags))
    filed = {}
    for bag in bags.values():
        wordings = [words for words, _, _ in bag.values()]
        joints = {joint for words in wordings for joint in joints_of(words)}
        own = _filing_order(
            [wordings[0][i].meaning for i in counted(wordings[0])], counts
        )
        lines = [own, " ".join(sorted(joints)), *(_line(*n) for n in bag.values())]
        filed[own] = "\n".join(lines)
    # In this order the file compresses best.
    return dict(sorted(filed.items()))


def _filing_order(meanings: list[str], counts: Counter[str]) -> str:
    """The rarest meaning, the rarest one near it, and then the others by rarity."""
    by_rarity = sorted(range(len(meanings)), key=lambda i: counts[meanings[i]])
    pair = [i for i in by_rarity if abs(i - by_rarity[0]) <= _NEAR][:2]
    return "".join(meanings[i] for i in dict.fromkeys(pair + by_rarity))


def _line(words: list[Word], hpo_id: str, rank: int) -> str:
    """A name as `index.Bag` parses it."""
    places = counted(words)
    # Without its article, "a fib" would be any "fib".
    needed = "opvw+-" if places[1:] else "opvw+-t"
    before, after = (
        [word.lower for word in edge] if any(w.kind in needed for w in edge) else []
        for edge in (words[: places[0]], words[places[-1] + 1 :])
    )
    fields = [words[i].lower for i in places], joints_of(words), before, after
    return "\t".join([hpo_id, f"{rank:d}", *map(" ".join, fields)])
