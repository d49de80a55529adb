"""Count the posts and authors of each ingredient and effect, in flat memory."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..storage.seen import Seen
from .disproportionality import TwoByTwo

MIN_WRITERS = 3
"""A signal needs this many people. A post without an author counts as one."""
EXAMPLES = 3

_TABLES = """
CREATE TABLE effects (post, ingredient, hpo_id, author, score, id, sentence, words);
CREATE TABLE cut_retweets (post);
CREATE TABLE tallies (
    ingredient, hpo_id, elsewhere, indications, PRIMARY KEY (ingredient, hpo_id)
) WITHOUT ROWID;
"""
_ADD_TO_TALLY = """
INSERT INTO tallies VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
SET elsewhere = elsewhere + ?3, indications = indications + ?4
"""
_PAIRS = """
SELECT *, is_signal(ingredient, hpo_id, posts, apart, writers) AS signal FROM (
    SELECT ingredient, hpo_id, count(*) AS posts, count(DISTINCT author),
        count(DISTINCT coalesce(author, post)) AS writers,
        coalesce(elsewhere, 0) AS apart, coalesce(indications, 0)
    FROM effects LEFT JOIN tallies USING (ingredient, hpo_id)
    GROUP BY ingredient, hpo_id
)
ORDER BY signal DESC, iif(signal, lower_bound(ingredient, hpo_id, posts, apart), posts)
    DESC, ingredient, hpo_id
"""
_EXAMPLES = """
SELECT id, sentence, words, max(score) AS best FROM effects
WHERE ingredient = ? AND hpo_id = ?
GROUP BY coalesce(author, post) ORDER BY best DESC, post LIMIT ?
"""


class ReportedEffect(NamedTuple):
    ingredient: str
    hpo_id: str
    score: float = 0.0
    """The highest scores give the examples."""
    sentence: str = ""
    words: str = ""
    """The part of the sentence that tells the effect."""


class ReportedPost(NamedTuple):
    id: str
    key: str
    """Equal for a post and its reposts."""
    author: str | None
    effects: list[ReportedEffect]
    indications: set[tuple[str, str]]
    """Ingredients and HPO IDs."""
    opening: str = ""
    """The key that a retweet of the post has if it is cut short."""


class Example(NamedTuple):
    id: str
    sentence: str
    words: str


class Pair(NamedTuple):
    ingredient: str
    hpo_id: str
    table: TwoByTwo
    authors: int | None
    """None if no post of the pair has an author."""
    is_signal: bool
    indication_posts: int
    """The posts in which the ingredient was taken for this term."""
    examples: list[Example]


@dataclass
class Totals:
    read: int = 0
    reposts: int = 0
    """Repeats of posts with an effect or an indication."""
    counted: int = 0
    """The distinct posts that give an effect of a named medicine."""


class PairCounts:
    """Posts are added to a temporary database, which spills to disk as it grows."""

    def __init__(self) -> None:
        self.totals = Totals()
        self.ingredient_posts: Counter[str] = Counter()
        self._effect_posts: Counter[str] = Counter()
        self._seen = Seen()
        self._database = sqlite3.connect("")
        self._database.executescript(_TABLES)
        self._database.create_function("is_signal", 5, self._is_signal)
        self._database.create_function("lower_bound", 4, self._lower_bound)

    def add(self, posts: Iterable[ReportedPost]) -> None:
        """Count the posts, and last the cut retweets, which yield to an original."""
        execute = self._database.execute
        for post in posts:
            if post.opening and post.key == post.opening:
                execute("INSERT INTO cut_retweets VALUES (?)", (pickle.dumps(post),))
            else:
                self._count(post)
        for (retweet,) in execute("SELECT post FROM cut_retweets"):
            self._count(pickle.loads(retweet))
        execute("DELETE FROM cut_retweets")

    def _count(self, post: ReportedPost) -> None:
        self.totals.read += 1
        if not (post.effects or post.indications):
            return
        if not self._seen.add(post.key):
            self.totals.reposts += 1
            return
        self._seen.add(post.opening)
        by_score = sorted(post.effects, key=lambda effect: effect.score)
        effects = {(e.ingredient, e.hpo_id): e for e in by_score}
        ingredients, terms = ({pair[side] for pair in effects} for side in (0, 1))
        self.totals.counted += bool(effects)
        self.ingredient_posts.update(ingredients)
        self._effect_posts.update(terms)
        self._database.executemany(
            "INSERT INTO effects VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (self.totals.counted, *pair, post.author, score, post.id, *example)
                for pair, (_, _, score, *example) in effects.items()
            ),
        )
        apart = ((i, t, 1, 0) for i in ingredients for t in terms)
        tallies = [row for row in apart if row[:2] not in effects]
        tallies += ((*pair, 0, 1) for pair in post.indications)
        self._database.executemany(_ADD_TO_TALLY, tallies)

    def pairs(self) -> Iterator[Pair]:
        """Yield the signals, strongest first, and then the rest by their posts."""
        execute = self._database.execute
        execute("CREATE INDEX IF NOT EXISTS by_pair ON effects (ingredient, hpo_id)")
        for row in execute(_PAIRS):
            ingredient, hpo_id, posts, authors, _, apart, indications, is_signal = row
            examples = execute(_EXAMPLES, (ingredient, hpo_id, EXAMPLES))
            yield Pair(
                ingredient,
                hpo_id,
                self._table(ingredient, hpo_id, posts, apart),
                authors or None,
                bool(is_signal),
                indications,
                [Example(*example[:3]) for example in examples],
            )

    def close(self) -> None:
        self._seen.close()
        self._database.close()

    def _table(self, ingredient: str, hpo_id: str, posts: int, apart: int) -> TwoByTwo:
        """`apart` posts of the ingredient put this effect down to another medicine."""
        of_ingredient = self.ingredient_posts[ingredient]
        c = self._effect_posts[hpo_id] - posts - apart
        d = self.totals.counted - of_ingredient - c
        return TwoByTwo(posts, of_ingredient - posts, c, d)

    def _lower_bound(
        self, ingredient: str, hpo_id: str, posts: int, apart: int
    ) -> float:
        ror = self._table(ingredient, hpo_id, posts, apart).ror
        return ror.low if ror else 0.0

    def _is_signal(
        self, ingredient: str, hpo_id: str, posts: int, apart: int, writers: int
    ) -> bool:
        return (
            writers >= MIN_WRITERS
            and self._lower_bound(ingredient, hpo_id, posts, apart) > 1
        )
