"""Form fields, check boxes and signs: "Tremor: no", "[ ] Fever", "(-) cough"."""

from .backward import governed_before
from .cues import BOXES, WORD, Cue
from .forward import governed_after
from .passage import Finding, Passage, set_flag

_SEPARATORS = frozenset(':=?|(["→-–—.…_*')
_ENDS_ANSWER = frozenset(["", *',;.!|)](*–—•"'])
_UNANSWERED = Cue("?", 1, frozenset(), (("uncertain", "answer"),))
_LONGEST_ANSWER = 60
_LONGEST_LABEL = 4


def flag_forms(passage: Passage) -> None:
    _flag_fields(passage)
    if boxes := passage.units_of(BOXES):
        if _offers_choice(passage):
            _flag_after_choice(passage, boxes[0])
        else:
            _flag_boxes(passage, boxes)
    if "-" in passage.words or "−" in passage.words:
        _flag_minus_signs(passage)
    if "?" in passage.words:
        _flag_queries(passage)


def is_option(passage: Passage, unit: int) -> bool:
    """Whether a word is only on offer, as "no" is in "[x] yes [ ] no"."""
    beside = passage.kinds(unit - 1) | passage.kinds(unit + 1)
    return not BOXES.isdisjoint(beside) and _offers_choice(passage)


def _offers_choice(passage: Passage) -> bool:
    return "yes" in passage.words or ("y" in passage.words and "n" in passage.words)


def _flag_fields(passage: Passage) -> None:
    """Flag each label by the answer that follows it."""
    words = passage.words
    ends = {finding.units[-1] + 1 for finding in passage.findings if finding.units}
    if ":" in words or "?" in words:
        ends.update(unit for unit, word in enumerate(words) if word in (":", "?"))
    for end in sorted(ends):
        start = end
        while words[start] in _SEPARATORS and _is_plain_mark(passage.cues[start]):
            if words[start] == "-" and words[start + 1] in _ENDS_ANSWER:
                break
            start += 1
            if start > end + _LONGEST_ANSWER:
                break
        if "?" in words[end:start] and words[start + 1 : start + 2] == [":"]:
            start += 2  # The speaker, in a transcript.
        answer = _answer_at(passage, start, has_separator=start > end)
        if answer is None and "?" in words[end:start]:
            is_prefix = passage.is_word(start) and not passage.touches_next(end - 1)
            if not is_prefix and not _is_positive(passage, start):
                answer = _UNANSWERED
        if answer and (answer.scopes or words[end] in (":", "?")):
            _apply(answer, governed_before(passage, end, plural=start > end))


def _is_plain_mark(cue: Cue) -> bool:
    """Unlike the brackets of "[x]" and "(y/n)"."""
    return cue.length == 1 or "stop" in cue.kinds


def _apply(answer: Cue, label: list[Finding]) -> None:
    for flag, _ in answer.scopes:
        set_flag(label, flag, answer.phrase)
    if "yes" in answer.kinds:
        # In "Fever? No Cough? Yes" the first answer only looks like a denial.
        for finding in label:
            finding.flags.pop("negated", None)


def _is_positive(passage: Passage, unit: int) -> bool:
    word = passage.words[unit]
    answer = passage.table.answers.match([word])
    is_yes = answer is not None and "yes" in answer.kinds
    return is_yes or word.isdigit() or "assertive" in passage.cues[unit].kinds


def _answer_at(passage: Passage, unit: int, *, has_separator: bool) -> Cue | None:
    answers = passage.table.answers
    if passage.words[unit] not in answers.trie:
        return None
    start = passage.starts[unit]
    words = WORD.findall(passage.text, start, start + _LONGEST_ANSWER)
    row, index = [], 0
    while cue := answers.match(words, index):
        row.append(cue)
        index += cue.length
        if len(row) % 2 == 0 and words[index : index + 1] in (["/"], ["|"]):
            index += 1
    if len(row) > 1 and any(not BOXES.isdisjoint(cue.kinds) for cue in row[:2]):
        return _chosen(row)
    if not row or not BOXES.isdisjoint(row[0].kinds):
        return None
    rest = words[row[0].length :]
    while has_separator and (cue := passage.table.text.match(rest)):
        if "filler" not in cue.kinds or not rest[0].isalpha():
            break
        del rest[: cue.length]
    if row[0].phrase == "-" and not (has_separator or rest or "+" in passage.text):
        return None
    if not rest or rest[0] in _ENDS_ANSWER:
        return row[0]
    is_field = ":" in rest[1:_LONGEST_LABEL] or "?" in rest[1:_LONGEST_LABEL]
    return row[0] if has_separator and is_field else None


def _chosen(row: list[Cue]) -> Cue:
    """The ticked answer of "[ ] yes [x] no" or "yes [ ] no [x]"."""
    boxes = [cue for cue in row if not BOXES.isdisjoint(cue.kinds)]
    answers = [cue for cue in row if BOXES.isdisjoint(cue.kinds)]
    for box, answer in zip(boxes, answers, strict=False):
        if "ticked" in box.kinds:
            return answer
    return boxes[0]._replace(scopes=_UNANSWERED.scopes if answers else ())


def _flag_boxes(passage: Passage, boxes: list[int]) -> None:
    first = boxes[0]
    label_end = first - (passage.words[first - 1] == ":")
    follow_labels = label_end - 1 in passage.on or not passage.is_word(first + 1)
    for box in boxes:
        cue = passage.cues[box]
        if "unticked" not in cue.kinds:
            continue
        if follow_labels:
            found = governed_before(passage, box - (passage.words[box - 1] == ":"))
        else:
            found = governed_after(passage, box, "list")
        set_flag(found, "negated", cue.phrase)


def _flag_after_choice(passage: Passage, first_box: int) -> None:
    """The choice comes first and then its label: "[ ] Yes [x] No  Fever"."""
    if first_box <= 1 and (answer := _answer_at(passage, 0, has_separator=True)):
        _apply(answer, passage.findings)


def _flag_minus_signs(passage: Passage) -> None:
    """Tell "+cough -fever" from bullets, dashes and hyphens."""
    signs = [
        unit
        for unit in range(passage.size)
        if passage.words[unit] in ("+", "-", "−")
        and passage.words[unit + 1].isalpha()
        and not (passage.touches_next(unit - 1) and passage.is_word(unit - 1))
    ]
    styles = {passage.touches_next(u) for u in signs if passage.words[u] == "+"}
    in_series = any(
        passage.words[unit - 1] == "," and passage.touches_next(unit) for unit in signs
    )
    for unit in signs:
        touches = passage.touches_next(unit)
        is_sign = touches in styles or (touches and in_series)
        is_dash = not touches and passage.words[unit - 1] not in (",", ";", ":")
        if passage.words[unit] != "+" and is_sign and not is_dash:
            set_flag(governed_after(passage, unit, "item"), "negated", "-")


def _flag_queries(passage: Passage) -> None:
    """A question mark before a finding: "?seizures"."""
    for unit in range(passage.size):
        ends_question = passage.touches_next(unit - 1) and passage.is_word(unit - 1)
        if passage.words[unit] == "?" and not ends_question:
            at = unit + (passage.words[unit + 1] == ")")
            if not (at > unit and unit - 2 in passage.on):
                set_flag(governed_after(passage, at, "item"), "uncertain", "?")
