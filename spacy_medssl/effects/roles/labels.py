"""The roles that a finding may have for a medicine, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...hpo.mentions import Mention

ROLES = (
    "effect",
    "indication",
    "effect_of_another",
    "indication_of_another",
    "neither",
    "no_finding",
)
EFFECT, INDICATION, OTHERS_EFFECT, OTHERS_INDICATION, NEITHER, NO_FINDING = range(6)

SPANS_KEYS = {EFFECT: "effects", INDICATION: "indications"}
"""A span in these groups has its term as `kb_id_`, and its ingredient as `id_`."""


class Pair(NamedTuple):
    """A mention, and a medicine that it may have a role for."""

    mention: Mention
    ingredient: str


@dataclass(frozen=True)
class Thresholds:
    effect: float = 0.3
    """The least score of an effect: its probability times the mention's own score."""
    indication: float = 0.3
    """The least score of an indication."""
    veto: float = 0.5
    """The probability of no finding at which a mention without a role is dropped."""


def choose_role(
    mention: Mention, probabilities: Sequence[float], thresholds: Thresholds
) -> int:
    """Return `EFFECT`, `INDICATION`, `NEITHER` or `NO_FINDING`."""
    role = max(EFFECT, INDICATION, key=probabilities.__getitem__)
    least = thresholds.effect if role == EFFECT else thresholds.indication
    if probabilities[role] * mention.score >= least:
        return role
    return NO_FINDING if probabilities[NO_FINDING] >= thresholds.veto else NEITHER
