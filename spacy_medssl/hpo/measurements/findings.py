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
from .stated import stated_limits
from .surroundings import described_as, is_result
from .table import Range, Table, Test
from .units import CENTILE, FAHRENHEIT, NO_UNIT, PERCENT, SD, Unit

# Estimates of agreement with an annotator, who leaves out some true results.
STATED_SCORE = 0.85
TABLE_SCORE = 0.8
INFERRED_SCORE = 0.7

_DIFFERENTIAL_REACH = 300
_BORN = re.compile(r"\bborn\b(?!.*\b(?:now|age|years?|months?)\b)")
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
    if names and (readings := [*find_readings(note, names), *find_growth(note, names)]):
        judge = _Judge(note, table)
        for reading in readings:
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
                start, end = _balanced(self.note.text, reading.start, reading.end)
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
        if _BORN.search(passage):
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
        if not reading.reference or reading.under:
            return None
        limits = stated_limits(test, value, reading.reference)
        if limits is None or self._may_be_share(reading, test, value):
            return None
        likeliest, *others = numbers(value.digits)
        side = _side(likeliest, value.bound, limits)
        if "." in value.digits and others and _side(others[0], 0, limits) != side:
            return None
        return _Verdict(side, test.convert(likeliest, value.unit), STATED_SCORE)

    def _by_table(
        self, reading: Reading, test: Test, value: Quantity, said: int | None
    ) -> _Verdict:
        """The verdict that every possible meaning of the number and unit shares."""
        meanings = self._meanings(reading, test, value)
        if said == 0 or not meanings:
            return _SILENT
        is_share = self._may_be_share(reading, test, value)
        score = TABLE_SCORE if value.unit.dimension and not is_share else INFERRED_SCORE
        verdicts = [
            _Verdict(self._side_for(reading, test, number, value.bound), number, score)
            for number in meanings
            if number is not None
        ]
        if said is None or is_share:
            return _SILENT if None in meanings else _agreed(verdicts)
        # The note's own word settles a borderline value or an ambiguous unit.
        fitting = [each._replace(side=said) for each in verdicts if each.side != -said]
        return _agreed(fitting)._replace(score=STATED_SCORE)

    def _side_for(self, reading: Reading, test: Test, number: float, bound: int) -> int:
        """Who was measured is looked up only where it can change the answer."""
        side = _side(number, bound, test.widest)
        low, high = test.narrowest
        if side or (low < number < high):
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
                units.append(FAHRENHEIT)
        lowest, highest = test.possible
        if value.bound < 0 and value.unit.dimension:
            lowest = 0  # An assay's limit of detection.
        meanings: list[float | None] = []
        for number in numbers(value.digits):
            for unit in units:
                if unit == PERCENT and test.share_of:
                    if number <= 100 and self._may_be_share(reading, test, value):
                        meanings.append(self._share(reading, test.share_of, number))
                    continue
                converted = test.convert(number, unit)
                if converted is not None and lowest <= converted <= highest:
                    meanings.append(converted)
            # 12,500 is a decimal only if it cannot be thousands. 12.500 may be either.
            if meanings and "," in value.digits:
                break
        return meanings

    def _may_be_share(self, reading: Reading, test: Test, value: Quantity) -> bool:
        if not test.share_of or value.unit not in (NO_UNIT, PERCENT):
            return False
        if value.unit == PERCENT:
            return True
        return not _ABSOLUTE.search(self.note.text, reading.start, value.start)

    def _share(self, reading: Reading, key: str, percent: float) -> float | None:
        """The count that a percentage of the total just before it comes to."""
        total = self.latest.get(key)
        if total is None or reading.start - total.end > _DIFFERENTIAL_REACH:
            return None
        counts = self._meanings(total, self.tests[key], total.values[-1])
        return counts[0] * percent / 100 if len(counts) == 1 and counts[0] else None


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in the bracket that closes "sodium (121 mmol/L"."""
    is_open = text.count("(", start, end) > text.count(")", start, end)
    return start, end + (is_open and text.startswith(")", end))


def _side(number: float, bound: int, limits: Range) -> int:
    low, high = limits
    if bound < 0:
        return -(number <= low)
    if bound > 0:
        return int(number >= high)
    return (number > high) - (number < low)


def _agreed(verdicts: Sequence[_Verdict]) -> _Verdict:
    """The mildest of the verdicts if they are all on one side."""
    if len({verdict.side for verdict in verdicts}) != 1:
        return _SILENT
    return min(verdicts, key=lambda verdict: verdict.value or 0)
