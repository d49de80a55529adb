"""Turn an ontology into the tables that the matcher searches."""

import gzip
import json
from collections import Counter, defaultdict
from functools import cache

from ...ontology import Ontology
from .families import build_lexicon, read_table
from .lexicon import Lexicon, Word
from .names import (
    DECOY,
    Rank,
    Rewriter,
    Wording,
    counted,
    is_abbreviation,
    listed_wordings,
    rewrites,
)
from .spelling import PIECE, plain


def compile_index(ontology: Ontology) -> bytes:
    wordings = listed_wordings(ontology)
    phrases = [w for w in wordings if not is_abbreviation(w.text)]
    texts = [w.text for w in wordings] + [new for _, new in rewrites()]
    lexicon = build_lexicon(ontology, texts)
    abbreviations = defaultdict(list)
    for text, hpo_id, _ in sorted(wordings, key=lambda w: w.rank):
        if is_abbreviation(text):
            abbreviations[text].append(hpo_id)
    content = {
        "lexicon": lexicon.table,
        "names": _by_rarest_meanings(_with_variants(phrases, lexicon)),
        "abbreviations": abbreviations,
        "ordinary": read_table("names.toml")["ordinary"].split(),
    }
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0)


def _with_variants(
    wordings: list[Wording], lexicon: Lexicon
) -> list[tuple[Wording, list[str]]]:
    """Each distinct wording with its meanings. A variant never shadows a name."""
    word = cache(lexicon.word)
    rewrite = Rewriter(lexicon)
    kept = {}
    taken = set()

    def add(words: list[Word], hpo_id: str, rank: int) -> None:
        own = [words[i] for i in counted(words)]
        families = frozenset(w.family for w in own)
        if rank != Rank.REWRITTEN:
            taken.add(families)
        elif families in taken or len(own) < 2:
            return
        key = tuple((w.lemma or w.kind) for w in words if w.kind not in "t-"), hpo_id
        if own and key not in kept:
            text = " ".join(w.text for w in words)
            kept[key] = Wording(text, hpo_id, int(rank)), [w.meaning for w in own]

    read = [
        ([*map(word, PIECE.findall(plain(text)))], hpo_id, rank)
        for text, hpo_id, rank in sorted(wordings, key=lambda w: w.rank)
    ]
    for words, hpo_id, rank in read:
        add(words, hpo_id, rank)
    for words, hpo_id, _ in read:
        for variant in rewrite(words) if hpo_id != DECOY else ():
            add(variant, hpo_id, Rank.REWRITTEN)
    return list(kept.values())


def _by_rarest_meanings(
    wordings: list[tuple[Wording, list[str]]],
) -> dict[str, dict[str, str]]:
    """File each wording under its two rarest meanings, as a line of text."""
    counts = Counter(meaning for _, meanings in wordings for meaning in meanings)
    lines: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for (text, hpo_id, rank), meanings in wordings:
        rarest = sorted(set(meanings), key=lambda meaning: (counts[meaning], meaning))
        lines[rarest[0]][rarest[:2][-1]] += f"{text}\t{hpo_id}\t{rank}\n"
    return lines
