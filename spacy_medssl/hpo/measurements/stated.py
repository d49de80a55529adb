"""Put a value and the reference range printed beside it on one scale."""

from math import inf

from .quantities import Quantity, Reference, numbers
from .table import Range, Test
from .units import NO_UNIT, Unit

_SAME_SCALE = 10
_VITAL_SIGNS = {"rate", "celsius"}


def stated_limits(test: Test, value: Quantity, reference: Reference) -> Range | None:
    """The range in the value's own unit, or None if it cannot be this value's."""
    # Ward notes give the day's extremes in the same form: HR 110 (88-120).
    if not reference.labelled and not _VITAL_SIGNS.isdisjoint(test.factors):
        return None
    ends = [end for end in (reference.low, reference.high) if end]
    if not all(numbers(each.digits) for each in (value, *ends)):
        return None
    number, *limits = (numbers(each.digits)[0] for each in (value, *ends))
    own, theirs = value.unit, ends[0].unit
    if NO_UNIT in (own, theirs):
        if not _is_on_scale(
            test, number, limits[-1], theirs if own == NO_UNIT else own
        ):
            return None
    elif own != theirs:
        if not test.factors.keys() >= {own.dimension, theirs.dimension}:
            return None
        ratio = theirs.scale * test.factors[theirs.dimension]
        ratio /= own.scale * test.factors[own.dimension]
        limits = [round(limit * ratio, 9) for limit in limits]
    return limits[0] if reference.low else -inf, limits[-1] if reference.high else inf


def _is_on_scale(test: Test, number: float, limit: float, unit: Unit) -> bool:
    """Whether a value and a range can share a unit: 3,200 and 4.5-11 cannot."""
    known = [abs(each) for each in test.narrowest if 0 < abs(each) < inf]
    lowest, highest = test.possible
    fits = []
    for each in [unit] if unit.dimension else test.bare:
        value, end = test.convert(number, each), test.convert(limit, each)
        if known and value is not None and end is not None:
            is_near = min(known) / _SAME_SCALE <= end <= max(known) * _SAME_SCALE
            fits.append(is_near and lowest <= value <= highest)
    return any(fits) or not fits
