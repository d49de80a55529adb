"""Judge each reading in a note against its stated range or the table."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from .growth import find_growth
from .names import name_finder
from .note import Note
from .patient import NEWBORN, PatientFinder
from .quantities import Quantity, numbers
from .readings import Reading, find_readings
from .surroundings import described_as, is_result
from .table import Range, Table, Test
from .units import CENTILE, NO_UNIT, PERCENT, SD, Unit

STATED_SCORE = 0.97
TABLE_SCORE = 0.95
INFERRED_SCORE = 0.9

_DIFFERENTIAL_REACH = 300
_SAME_SCALE = 10
_ABSOLUTE = re.compile(r"abs|count|\ba[nlem]c\b")


class Finding(NamedTuple):
    """An abnormal result, in characters, with the ID as the table spells it."""

    start: int
    end: int
    hpo_id: str
    score: float
    gap: tuple[int, int] | None


class _Verdict(NamedTuple):
    side: int
    """-1 for low, 1 for high, and 0 for normal or unknown."""
    value: float | None = None
    score: float = TABLE_SCORE


_SILENT = _Verdict(0)


def find_abnormal(text: str, table: Table) -> Iterator[Finding]:
    note = Note(text)
    names = name_finder(table)(note)
    if names:
        judge = _Judge(note, table)
        for reading in (*find_readings(note, names), *find_growth(note, names)):
            if finding := judge(reading):
                yield finding


class _Judge:
    """Takes a note's readings in order, as a percentage needs the count before it."""

    def __init__(self, note: Note, table: Table) -> None:
        self.note = note
        self.tests = table.tests
        self.patients = PatientFinder(note)
        self.latest: dict[str, Reading] = {}

    def __call__(self, reading: Reading) -> Finding | None:
        for test in reading.name.tests:
            self.latest[test.key] = reading
        for test in reading.name.tests:
            if test.centiles:
                test, verdict = self._growth(reading, test)
            else:
                verdict = self._laboratory(reading, test)
            hpo_id = verdict.side and test.term(verdict.side, verdict.value)
            if reading.under and test.over:
                hpo_id = self._with_under(reading, test, verdict)
            if hpo_id and is_result(self.note, reading, test):
                start, end = reading.start, reading.end
                return Finding(start, end, hpo_id, verdict.score, reading.gap)
        return None

    def _with_under(self, reading: Reading, test: Test, top: _Verdict) -> str | None:
        """The term for both halves of a blood pressure."""
        assert reading.under and test.over
        other = self.tests[test.over]
        under = self._by_table(reading, other, reading.under, None)
        if top.value is None or under.value is None or under.value >= top.value:
            return None
        is_worse = other.very_high and under.value >= other.very_high[0]
        if top.side == 0 or (top.side > 0 and is_worse):
            return other.term(under.side, under.value)
        return test.term(top.side, top.value)

    def _growth(self, reading: Reading, test: Test) -> tuple[Test, _Verdict]:
        unit = reading.values[0].unit
        if unit not in (SD, CENTILE):
            return test, _SILENT
        if test.at_birth and self._is_at_birth(reading):
            test = self.tests[test.at_birth]
        limits = test.widest if unit == SD else test.centiles
        possible = test.possible if unit == SD else (0, 100)
        verdicts = [
            _Verdict(_side(float(value.digits), value.bound, limits or (-inf, inf)))
            if possible[0] <= float(value.digits) <= possible[1]
            else _SILENT
            for value in reading.values
        ]
        return test, _agreed(verdicts)

    def _is_at_birth(self, reading: Reading) -> bool:
        passage = self.note.passage_before(reading.start, 120)
        if re.search(r"\bborn\b(?!.*\b(?:now|age|years?|months?)\b)", passage):
            return True
        return self.patients.at(reading.start, reading.end).oldest <= NEWBORN

    def _laboratory(self, reading: Reading, test: Test) -> _Verdict:
        if reading.values[0].unit in (SD, CENTILE):
            return _SILENT
        said = described_as(self.note, reading)
        verdicts = [
            self._by_reference(reading, test, value)
            or self._by_table(reading, test, value, said)
            for value in reading.values
        ]
        if len(verdicts) == 1:
            return verdicts[0]
        if reading.is_change:
            return next((each for each in reversed(verdicts) if each.side), _SILENT)
        return _agreed(verdicts)

    def _by_reference(
        self, reading: Reading, test: Test, value: Quantity
    ) -> _Verdict | None:
        """The verdict of the note's own range, or None if it has none that fits."""
        reference = reading.reference
        if reference is None or reading.under:
            return None
        if test.share_of and self._may_be_share(reading, value):
            return None
        # Ward notes give the day's extremes in the same form: HR 110 (88-120).
        if not reference.labelled and test.factors.keys() & {"rate", "celsius"}:
            return None
        ends = [end for end in reference[:2] if isinstance(end, Quantity)]
        if not all(numbers(each.digits) for each in (value, *ends)):
            return None
        number, *limits = (numbers(each.digits)[0] for each in (value, *ends))
        unit = value.unit if value.unit != NO_UNIT else ends[0].unit
        converted = test.convert(number, unit)
        if converted is None and unit.dimension and unit != ends[0].unit:
            return None
        if ends[0].unit not in (NO_UNIT, unit):
            factor = test.convert(1e6, ends[0].unit)
            if factor is None or converted is None:
                return None
            number, limits = converted, [limit * factor / 1e6 for limit in limits]
        elif value.unit != ends[0].unit or unit == NO_UNIT:
            if not _is_on_scale(test, number, limits[-1], unit):
                return None
        low = limits[0] if reference.low else -inf
        high = limits[-1] if reference.high else inf
        return _Verdict(
            _side(number, value.bound, (low, high)), converted, STATED_SCORE
        )

    def _by_table(
        self, reading: Reading, test: Test, value: Quantity, said: int | None
    ) -> _Verdict:
        """The verdict that every possible meaning of the number and unit shares."""
        meanings = self._meanings(reading, test, value)
        if said == 0 or not meanings:
            return _SILENT
        is_inferred = not value.unit.dimension or bool(
            test.share_of and value.unit == PERCENT
        )
        score = INFERRED_SCORE if is_inferred else TABLE_SCORE
        verdicts = [
            _SILENT
            if number is None
            else _Verdict(
                self._side_for(reading, test, number, value.bound), number, score
            )
            for number in meanings
        ]
        if said is None:
            return _agreed(verdicts)
        fitting = [v for v in verdicts if v.side != -said and v.value is not None]
        if not fitting or (test.share_of and self._may_be_share(reading, value)):
            return _agreed(verdicts) if fitting else _SILENT
        return _Verdict(said, min(v.value or 0 for v in fitting), STATED_SCORE)

    def _side_for(self, reading: Reading, test: Test, number: float, bound: int) -> int:
        """Who was measured is looked up only where it can change the answer."""
        side = _side(number, bound, test.widest)
        if side or not _side(number, bound, test.narrowest):
            return side
        patient = self.patients.at(reading.start, reading.end)
        return _side(number, bound, test.limits(patient))

    def _meanings(
        self, reading: Reading, test: Test, value: Quantity
    ) -> list[float | None]:
        """The possible values in the table's unit. None is one that is unknown."""
        units: Sequence[Unit] = [value.unit]
        if not value.unit.dimension:
            units = [Unit(u.dimension, u.scale * value.unit.scale) for u in test.bare]
            if "celsius" in test.factors:
                units.append(Unit("fahrenheit"))
        lowest, highest = test.possible
        if value.bound < 0 and value.unit.dimension:
            lowest = 0  # An assay's limit of detection.
        meanings: list[float | None] = []
        for number in numbers(value.digits):
            for unit in units:
                if unit == PERCENT and test.share_of:
                    if number <= 100 and self._may_be_share(reading, value):
                        meanings.append(self._share(reading, test.share_of, number))
                    continue
                converted = test.convert(number, unit)
                if converted is not None and lowest <= converted <= highest:
                    meanings.append(converted)
            # 12,500 is a decimal only if it cannot be thousands. 12.500 may be either.
            if meanings and "," in value.digits:
                break
        return meanings

    def _may_be_share(self, reading: Reading, value: Quantity) -> bool:
        if value.unit != NO_UNIT:
            return value.unit == PERCENT
        return not _ABSOLUTE.search(self.note.text, reading.start, value.start)

    def _share(self, reading: Reading, key: str, percent: float) -> float | None:
        """The count that a percentage of the total just before it comes to."""
        total = self.latest.get(key)
        if total is None or reading.start - total.end > _DIFFERENTIAL_REACH:
            return None
        counts = self._meanings(total, self.tests[key], total.values[-1])
        return counts[0] * percent / 100 if len(counts) == 1 and counts[0] else None


def _side(number: float, bound: int, limits: Range) -> int:
    low, high = limits
    if bound < 0:
        return -(number <= low)
    if bound > 0:
        return int(number >= high)
    return (number > high) - (number < low)


def _is_within(number: float, limits: Range) -> bool:
    return limits[0] <= number <= limits[1]


def _is_on_scale(test: Test, number: float, limit: float, unit: Unit) -> bool:
    """Whether a value and a range can share a unit: 3,200 and 4.5-11 cannot."""
    known = [abs(each) for each in test.narrowest if 0 < abs(each) < inf]
    units = [unit] if unit.dimension else test.bare
    pairs = [(test.convert(number, u), test.convert(limit, u)) for u in units]
    pairs = [pair for pair in pairs if pair[0] is not None]
    return not (known and pairs) or any(
        _is_within(value or 0, test.possible)
        and _is_within(end or 0, (min(known) / _SAME_SCALE, max(known) * _SAME_SCALE))
        for value, end in pairs
    )


def _agreed(verdicts: Sequence[_Verdict]) -> _Verdict:
    """The mildest of the verdicts if they are all on one side."""
    if len({verdict.side for verdict in verdicts}) > 1:
        return _SILENT
    return min(verdicts, key=lambda verdict: verdict.value or 0)
