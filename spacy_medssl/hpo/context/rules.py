"""Apply every rule to one sentence."""

from ...ontology import Ontology
from ..overlaps import MODEL_SOURCES
from .backward import closes_clause, governed_before, sought_before
from .cues import FLAGGING
from .forms import flag_forms, is_option
from .forward import governed_after
from .passage import PLAIN, Finding, Passage, set_flag
from .relatives import Relative, flag_relatives
from .wording import in_a_name, is_own_wording, names_term, says_wrong


def flag_passage(
    passage: Passage, ontology: Ontology, earlier: Relative | None = None
) -> Relative | None:
    """Flag a sentence's findings, and give the relative that it is about, if any."""
    cued = passage.units_of(FLAGGING)
    for unit in cued:
        if is_option(passage, unit) or _belongs_to_a_finding(passage, unit, ontology):
            passage.cues[unit] = PLAIN._replace(length=passage.cues[unit].length)
    for unit in cued:
        cue = passage.cues[unit]
        for flag, reach in cue.scopes:
            if reach != "after":
                found = governed_after(passage, unit, reach)
                found = [f for f in found if _is_open_to(passage, unit, f, ontology)]
            elif closes_clause(passage, unit):
                is_family = flag == "family"
                found = governed_before(
                    passage, unit, plural=is_family, anywhere=is_family
                ) + sought_before(passage, unit)
            else:
                continue
            if flag == "negated":
                found = [f for f in found if not _is_only_lapsed(passage, unit, f)]
            set_flag(found, flag, cue.phrase)
        if "normal" in cue.kinds:
            set_flag(_called_normal(passage, unit, ontology), "negated", cue.phrase)
    flag_forms(passage)
    return flag_relatives(passage, earlier) if cued or earlier else None


def _belongs_to_a_finding(passage: Passage, unit: int, ontology: Ontology) -> bool:
    findings = passage.on.get(unit)
    if findings is None:
        if not any(flag == "negated" for flag, _ in passage.cues[unit].scopes):
            return False
        findings = [f for f in passage.on.get(unit + 1, ()) if f.units[0] > unit]
    return any(
        is_own_wording(passage, unit, finding, ontology[finding.mention.hpo_id])
        for finding in findings
    )


def _is_open_to(
    passage: Passage, at: int, finding: Finding, ontology: Ontology
) -> bool:
    """Whether a cue is about a mention whose span may hold more than the finding."""
    term = ontology[finding.mention.hpo_id]
    # "Ataxia without tremor", as one span named Ataxia.
    before = [unit for unit in finding.units if unit < at]
    if before and names_term(passage.words_in(before), term):
        return False
    if at in finding.units and "negated prefix" in passage.cues[at].kinds:
        # "Non-bifid uvula" denies Bifid uvula, and "non-productive cough" is a cough.
        after = passage.words_in(unit for unit in finding.units if unit > at)
        return any(in_a_name(word, term) for word in after[:1])
    # "No further seizures", with "further" inside the span.
    first = next((unit for unit in finding.units if unit > at), at)
    cue = passage.cues[first]
    return "implied" not in cue.kinds or cue.length > 1 or in_a_name(cue.phrase, term)


def _is_only_lapsed(passage: Passage, at: int, finding: Finding) -> bool:
    """As in "no seizures since 2019"."""
    return "other time" in passage.kinds(max(at, finding.units[-1]) + 1)


def _called_normal(passage: Passage, at: int, ontology: Ontology) -> list[Finding]:
    """Mentions that only name what is called normal, as "tone" may for Hypotonia."""
    found = [*passage.on.get(at, ()), *governed_after(passage, at, "word")]
    if closes_clause(passage, at):
        found += governed_before(passage, at - (passage.words[at - 1] in (":", "-")))
    return [
        finding
        for finding in found
        if not finding.measured
        and (finding.mention.source in MODEL_SOURCES or finding.mention.loose)
        and not _goes_on(passage, at, finding)
        and not says_wrong(passage, passage.words_in(finding.units))
        and not names_term(
            passage.words_in(finding.units), ontology[finding.mention.hpo_id]
        )
    ]


def _goes_on(passage: Passage, at: int, finding: Finding) -> bool:
    """Whether a span runs past the normal part: "normal bridge, bulbous tip"."""
    return at in finding.units and any(
        passage.words[unit] == "," or "stop" in passage.cues[unit].kinds
        for unit in finding.units
        if unit > at
    )
