"""Choose the words that the roles model reads, once for each medicine.

No window has a medicine's name, so the model cannot learn which has which effect.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from spacy.tokens import Doc

from ...hpo.classifier.windows import (
    RULE_FLAGS,
    Extent,
    Window,
    build_window,
    join_extents,
)
from ...hpo.mentions import Mention
from ...hpo.positions import to_words
from ...ontology import Ontology
from ...pet.own_words import without_decoration, without_quoted_lines
from ...text import analyse
from ..medicines import SPANS_KEY, reviewed_ingredient
from .labels import Pair

FEATURES = len(RULE_FLAGS) + 7

_TARGET, _OTHER, _OMISSION = "★ medication", "another drug", "…"
_NEAREST_MEDICINES = 6
"""A mention is read for these, for the post's first medicine and for the reviewed."""
_NEAREST_NAMES = 32
"""They are looked for among this many names on each side."""
_WORDS_BEFORE, _MOST_WORDS_BEFORE, _MOST_WORDS_AFTER = 40, 72, 32
_WORDS_AROUND_NAME = 16
_WINDOW_WORDS = 160
_WINDOW_MENTIONS = 20

_START = attrgetter("start")


class _Name(NamedTuple):
    """The words that name a medicine."""

    start: int
    end: int
    ingredient: str


class PostWindows:
    """Pairs a post's mentions with its medicines, and yields the windows for them."""

    def __init__(self, doc: Doc, mentions: list[Mention], ontology: Ontology) -> None:
        self._analysis = analysis = analyse(doc)
        self._ontology = ontology
        self._plain = without_decoration(analysis.text)
        self._reviewed = reviewed_ingredient(doc)
        self._names = sorted(
            _Name(*analysis.to_words(span.start, span.end), span.kb_id_)
            for span in doc.spans.get(SPANS_KEY, ())
        )
        self._names_of: dict[str, list[_Name]] = defaultdict(list)
        self._name_at: dict[int, _Name] = {}
        for name in self._names:
            self._names_of[name.ingredient].append(name)
            self._name_at |= dict.fromkeys(range(name.start, name.end), name)
        self._is_alone = len({*self._names_of, self._reviewed} - {None}) == 1

        self.pairs: list[Pair] = []
        self._in_words: list[Mention] = []
        own = without_quoted_lines(analysis.original)
        mentions = [m for m in mentions if not own[doc[m.start].idx].isspace()]
        mentions.sort(key=_START)
        for mention, moved in zip(mentions, to_words(mentions, analysis), strict=True):
            for ingredient in self._medicines_for(moved):
                self.pairs.append(Pair(mention, ingredient))
                self._in_words.append(moved)
        self._first_word = self._after_preamble()

    def __iter__(self) -> Iterator[Window]:
        numbers = defaultdict(list)
        for number, pair in enumerate(self.pairs):
            numbers[pair.ingredient].append(number)
        for target, own in numbers.items():
            for extent in join_extents(
                map(self._extent, own),
                most_words=_WINDOW_WORDS,
                most_mentions=_WINDOW_MENTIONS,
            ):
                yield self._window(extent, target)

    def _after_preamble(self) -> int:
        """Return where the first sentence with a medicine or a finding begins.

        A heading before it counts as a part of it.
        """
        starts = map(_START, (*self._names[:1], *self._in_words[:1]))
        word = self._sentence(min(starts, default=0)).start
        before = self._analysis.text[: self._analysis.offset(word)]
        return self._sentence(word - 1).start if before.rstrip().endswith(":") else word

    def _medicines_for(self, mention: Mention) -> Iterable[str]:
        index = bisect_left(self._names, mention.start, key=_START)
        near = self._names[max(0, index - _NEAREST_NAMES) : index + _NEAREST_NAMES]
        near.sort(key=lambda name: abs(name.start - mention.start))
        nearest = [*dict.fromkeys(name.ingredient for name in near)]
        first = (name.ingredient for name in self._names[:1])
        chosen = self._reviewed, *first, *nearest[:_NEAREST_MEDICINES]
        return dict.fromkeys(filter(None, chosen))

    def _extent(self, number: int) -> Extent:
        start, end = self._in_words[number][:2]
        earlier = self._sentence(max(0, start - _WORDS_BEFORE))
        following = self._sentence(self._sentence(end - 1).stop)
        return Extent(
            max(earlier.start, start - _MOST_WORDS_BEFORE, self._first_word),
            min(following.stop, end + _MOST_WORDS_AFTER),
            [number],
        )

    def _sentence(self, word: int) -> range:
        """Return the words of the sentence that holds a word, or else of the last."""
        sentences = self._analysis.sentences
        number = self._analysis.sentence_of(min(word, sentences[-1] - 1))
        return range(sentences[number], sentences[number + 1])

    def _window(self, extent: Extent, target: str) -> Window:
        mentions = {number: self._in_words[number] for number in extent.numbers}
        words = set(range(extent.start, extent.end))
        # The medicine may be named long before, and another may have been named since.
        first = self._in_words[extent.numbers[0]].start
        own_before, own_after = _neighbours(self._names_of.get(target, ()), first)
        last, _ = _neighbours(self._names, first)
        for name in filter(None, (own_before or own_after, last)):
            sentence = self._sentence(name.start)
            start = max(sentence.start, name.start - _WORDS_AROUND_NAME)
            words.update(
                range(start, min(sentence.stop, name.end + _WORDS_AROUND_NAME))
            )

        body: list[int | str] = []
        # Links and hashtags go with news and adverts, but say nothing of a role.
        marked = {word for own in mentions.values() for word in range(*own[:2])}
        offset = self._analysis.offset
        stand_ins = {
            word: ""
            for word in words - marked
            if self._plain[offset(word)] != self._analysis.text[offset(word)]
        }
        for word in sorted(words):
            follows = word - 1 in words
            is_joined = follows or word == self._first_word
            body += [word] if is_joined else [_OMISSION, word]
            if named := self._name_at.get(word):
                stand_in = _TARGET if named.ingredient == target else _OTHER
                stand_ins[word] = "" if follows and word > named.start else stand_in
        reviewed = _TARGET if self._reviewed == target else _OTHER
        heading = f"review of {reviewed}" if self._reviewed else ""
        window = build_window(
            self._analysis, heading, body, mentions, self._ontology, stand_ins
        )
        flags = zip(window.features, mentions.values(), strict=True)
        features = [(*own, *self._features(m, target)) for own, m in flags]
        return window._replace(features=features)

    def _features(self, mention: Mention, target: str) -> tuple[bool, ...]:
        """Return where the target is named, as seen from the mention."""
        sentence = self._sentence(mention.start)
        before, after = _neighbours(self._names, mention.start)
        own = _neighbours(self._names_of.get(target, ()), mention.start)
        beside = [n.ingredient for n in (before, after) if n and n.start in sentence]
        return (
            self._is_alone,
            self._reviewed == target,
            (self._reviewed or self._names[0].ingredient) == target,
            (before.ingredient if before else self._reviewed) == target,
            after is not None and after.ingredient == target,
            any(name and name.start in sentence for name in own),
            any(ingredient != target for ingredient in beside),
        )


def _neighbours(names: Sequence[_Name], word: int) -> tuple[_Name | None, _Name | None]:
    """Return the last name before a word, and the first from it on."""
    index = bisect_left(names, word, key=_START)
    before = names[index - 1] if index else None
    return before, names[index] if index < len(names) else None
