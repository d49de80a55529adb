"""Turn an ontology into the tables that the matcher searches."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ...ontology import Ontology
from .families import build_lexicon
from .lexicon import Lexicon, Word
from .names import Rank, Wording, counted, is_abbreviation, listed_wordings
from .spelling import respell
from .tables import cells, read_table
from .variants import Rewriter, rewrites

_Name = tuple[list[Word], str, int]


def compile_index(ontology: Ontology) -> bytes:
    wordings = sorted(listed_wordings(ontology), key=lambda wording: wording.rank)
    senses = read_table("abbreviations.toml")
    texts = [wording.text for wording in wordings]
    texts += (phrase for pair in rewrites() for phrase in pair)
    lexicon = build_lexicon(ontology, texts)
    names = _with_variants(wordings, lexicon, ontology)
    traps = read_table("traps.toml")
    content = {
        "lexicon": lexicon.table,
        "names": _by_rarest_meanings(names),
        "abbreviations": _abbreviations(wordings, senses["ambiguous"], ontology),
        "also_words": senses["also_words"].split(),
        "ordinary": [respell(text) for text in traps["ordinary"].split()],
        "decoys": cells(traps["decoys"]),
        "bearers": [respell(text) for text in traps["bearers"].split()],
        "neighbours": traps["neighbours"],
    }
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0)


def _abbreviations(
    wordings: list[Wording], ambiguous: dict[str, dict[str, str]], ontology: Ontology
) -> dict[str, dict[str, str]]:
    """Each abbreviation's senses, by ID or "other", with the cues for each."""
    table: dict[str, dict[str, str]] = defaultdict(dict)
    listed = [wording for wording in wordings if is_abbreviation(wording.text)]
    for text, hpo_id, _ in listed:
        table[text][hpo_id] = ""
    for text, senses in ambiguous.items():
        table[text] |= {
            ontology.resolve(sense) or "other": cues for sense, cues in senses.items()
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
            yield lexicon.read(text), hpo_id, rank
    taken = {_meanings(words) for words, _, _ in names}
    variants: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for words, hpo_id, rank in names:
        for count, variant in rewrite(words):
            key = _meanings(variant)
            has_subject = any(word.kind in "saxlj" for word in variant)
            if len(key) > 1 and has_subject and key not in taken:
                variants[key].append(((count, rank == Rank.INEXACT), hpo_id, variant))
    for rivals in variants.values():
        least = min(cost for cost, _, _ in rivals)
        nearest = {hpo_id: words for cost, hpo_id, words in rivals if cost == least}
        for hpo_id, words in nearest.items():
            if all(hpo_id in ontology.ancestors(i) for i in nearest if i != hpo_id):
                own = counted(words)
                yield words[own[0] : own[-1] + 1], hpo_id, Rank.REWRITTEN


def _meanings(words: list[Word]) -> tuple[str, ...]:
    return tuple(sorted(words[i].meaning for i in counted(words)))


def _by_rarest_meanings(
    names: Iterator[_Name],
) -> dict[str, dict[str, str]]:
    """File each distinct name under its two rarest meanings, as a line of text."""
    distinct: dict[Any, tuple[str, list[str]]] = {}
    for words, hpo_id, rank in names:
        key = *(word.lemma or word.kind for word in words if word.kind != "t"), hpo_id
        meanings = [words[i].meaning for i in counted(words)]
        if meanings and key not in distinct:
            text = " ".join(word.text for word in words)
            distinct[key] = f"{text}\t{hpo_id}\t{rank:d}\n", meanings
    counts = Counter(m for _, meanings in distinct.values() for m in meanings)
    filed: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for line, meanings in distinct.values():
        rarest = sorted(meanings, key=lambda meaning: (counts[meaning], meaning))
        filed[rarest[0]][rarest[1] if rarest[1:] else ""] += line
    return filed
