"""Findings of a relative, as against those that a relative only tells of."""

from typing import NamedTuple

from .backward import governed_before
from .cues import JOINERS, RELATIVES, VERBS
from .passage import Finding, Passage, set_flag

_PRONOUNS = {"he": "male", "she": "female"}
_POSSESSIVES = {"his": "male", "him": "male", "her": "female"}
_INDEFINITE = frozenset("a an one another two three several".split())
_DEFINITE = frozenset({"the", "his", "her"})
_DETERMINERS = _DEFINITE | _INDEFINITE | {"both"}
_OWNERS = frozenset({"his", "her", "their"})
_OFFSPRING = frozenset({"son", "daughter", "child"})
_PARENTS = frozenset("mother mom mum father dad parent parents they".split())
_NOBODY = frozenset({"no", "none", "neither", "nobody"})
_ESCORTS = frozenset("by with w per from".split())
_PREPOSITIONS = frozenset("of like unlike".split())
_OBSERVED = frozenset("diagnosed occurred occurs present known documented".split())
_LONGEST_NOUN_PHRASE = 12


class Relative(NamedTuple):
    cue: str
    sex: str | None
    patient_sex: str | None

    def is_meant_by(self, sex: str) -> bool:
        """Whether "he" or "she" can only be this relative."""
        return sex == self.sex and sex != self.patient_sex


def flag_relatives(passage: Passage, earlier: Relative | None) -> Relative | None:
    """Flag relatives' findings, and give the relative that the sentence is about.

    `earlier` is the one that the sentence before was about, whom a pronoun may mean.
    """
    topic = None
    sex = _PRONOUNS.get(passage.words[0])
    if earlier and earlier.patient_sex and sex and earlier.is_meant_by(sex):
        topic = earlier
        set_flag(_findings_of(passage, 0, earlier, "")[0], "family", earlier.cue)
    for at in passage.units_of(RELATIVES):
        before, opener = _noun_phrase_before(passage, at)
        if (
            _includes_patient(passage, at, before, opener)
            or _is_patient(passage, at, before, opener)
            or _is_part_of_finding(passage, at, opener)
        ):
            continue
        relative = _relative_at(passage, at, before)
        if found := _findings_before(passage, at, opener):
            set_flag(found, "family", relative.cue)
            continue
        role = _role(passage, opener)
        is_escort = role in _ESCORTS and _INDEFINITE.isdisjoint(before)
        if is_escort or _introduces_parents(passage, at, before, role):
            role = "escort"
        elif role == "of" and not _DEFINITE.isdisjoint(before):
            role = ""  # "Examination of the father showed"
        found, is_topic = _findings_of(passage, at, relative, role)
        set_flag(found, "family", relative.cue)
        for cue in passage.cues[opener + 1 : at + 1]:
            if cue.phrase.partition(" ")[0] in _NOBODY:
                set_flag(found, "negated", cue.phrase)
        if opener < 0:
            topic = relative if is_topic else None
    return topic


def _relative_at(passage: Passage, at: int, before: list[str]) -> Relative:
    cue = passage.cues[at]
    sex = next((s for s in _PRONOUNS.values() if f"{s} relative" in cue.kinds), None)
    owner = next((_POSSESSIVES[w] for w in before if w in _POSSESSIVES), None)
    return Relative(cue.phrase, sex, owner)


def _noun_phrase_before(passage: Passage, at: int) -> tuple[list[str], int]:
    """The words that lead up to a relative, and the unit before them."""
    unit = at - 1
    while unit >= max(0, at - _LONGEST_NOUN_PHRASE) and unit not in passage.on:
        word, kinds = passage.words[unit], passage.kinds(unit)
        if word == "-" and passage.touches_next(unit - 1):
            if unit - 1 in passage.on:
                break
        elif word == "of" and passage.words[unit - 1] in (*_INDEFINITE, "both", "all"):
            pass
        elif word == "affected" and passage.words[unit + 1] not in _DETERMINERS:
            pass  # An adjective, unlike that of "gout affected his father".
        elif word != "'s" and (
            not passage.is_word(unit)
            or word in _PREPOSITIONS
            or not kinds.isdisjoint((*VERBS, *JOINERS, "stop", "preposition"))
            or not kinds.isdisjoint(("informant", "having"))
            or "family list" in kinds
        ):
            break
        unit -= 1
    return passage.words[unit + 1 : at], unit


def _includes_patient(
    passage: Passage, at: int, before: list[str], opener: int
) -> bool:
    """As in "he and his sister have" and "both sisters had"."""
    if passage.words[opener] == "and":
        partner = opener - 1
        if "patient" in passage.kinds(partner) or passage.words[partner] in _PRONOUNS:
            return True
    if opener < 0 and before[:1] in (["a"], ["an"], ["this"]) and before[-1] == "old":
        return passage.words[at] in ("mother", "father")
    if "siblings" not in passage.cues[at].kinds:
        return False
    if any(word in _POSSESSIVES or word in ("'s", "my", "other") for word in before):
        return False
    if passage.words[opener] in ("has", "have", "had"):
        return False
    return passage.words[at + 1] == "presented" or any(
        "case series" in passage.kinds(unit) for unit in range(max(0, opener), at)
    )


def _is_patient(passage: Passage, at: int, before: list[str], opener: int) -> bool:
    """As in "Patient 2, his mother, had" and "the parents say that their son has"."""
    words = passage.words
    if opener == 2 and words[opener] == "," and words[1].isdigit():
        return words[0] in ("patient", "case", "individual") and words[at + 1] == ","
    phrase = passage.cues[at].phrase.split()
    if phrase[-1] not in _OFFSPRING or _OWNERS.isdisjoint((*before, phrase[0])):
        return False
    earlier = range(max(0, at - 2 * _LONGEST_NOUN_PHRASE), at)
    return any(words[unit] in _PARENTS for unit in earlier) and any(
        "informant" in passage.kinds(unit) for unit in earlier
    )


def _is_part_of_finding(passage: Passage, at: int, opener: int) -> bool:
    """As in "shorter than her sisters" and "unable to father a child"."""
    return at in passage.on and opener in passage.on and passage.words[opener] != "in"


def _introduces_parents(
    passage: Passage, at: int, before: list[str], role: str
) -> bool:
    """In "a girl born to Saudi parents with ataxia", the girl has it."""
    return (
        role in ("to", "of")
        and passage.words[at] in ("parents", "cousins")
        and bool(before)
        and before[0] not in _DETERMINERS
    )


def _role(passage: Passage, opener: int) -> str:
    """The word that a relative is the object of, or nothing for a subject."""
    word, kinds = passage.words[opener], passage.kinds(opener)
    if word == "and" and not RELATIVES.isdisjoint(passage.kinds(opener - 1)):
        _, earlier = _noun_phrase_before(passage, opener - 1)
        opener, word, kinds = earlier, passage.words[earlier], passage.kinds(earlier)
    if word == "whose":
        return word
    if word in ("that", "since", "as", "after") or (word == "in" and opener == 0):
        return ""
    if "informant" in kinds or "family list" in kinds:
        return ""
    is_object = word in _PREPOSITIONS or not kinds.isdisjoint((*VERBS, "preposition"))
    return word if is_object else ""


def _findings_before(passage: Passage, at: int, opener: int) -> list[Finding]:
    """As in "epilepsy was seen in his father" and "Asthma (mother)"."""
    if passage.words[at] in ("in", "of"):
        opener = at
    elif passage.words[opener] == "affects":
        return governed_before(passage, opener)
    elif passage.words[opener] in ("(", "-", "–", "—", ":"):
        following = passage.words[at + 1]
        if following not in ("", ")", ",", ";", ".", "and", "(", "/"):
            return []
    elif passage.words[opener] not in ("in", "among") and not (
        passage.words[opener] == "on" and "side" in passage.cues[at].phrase
    ):
        return []
    verb = opener - 1
    if passage.words[verb] in _OBSERVED or "informant" in passage.kinds(verb):
        opener = verb
    return governed_before(passage, opener, plural=True, anywhere=True)


def _findings_of(
    passage: Passage, at: int, relative: Relative, role: str
) -> tuple[list[Finding], bool]:
    """The relative's findings after a unit, and whether the sentence is about them."""
    own: list[Finding] = []
    told: list[Finding] = []
    link, is_informant, is_adjacent = "", False, not role
    for unit in range(at + 1, passage.size):
        word, kinds = passage.words[unit], passage.kinds(unit)
        if word == "that" and passage.cues[unit].length > 1:
            word = passage.words_in([unit])[1]
            if word == "the":
                return own, False
        if not RELATIVES.isdisjoint(passage.cues[unit].kinds) or word == ";":
            break
        if _turns_to_patient(passage, unit, word, relative):
            return own, False
        if word == "there" and not link:
            return own, False
        if word == "and" and not own and _opens_other_clause(passage, at, unit):
            return own, False
        if word in _PRONOUNS and is_informant:
            if not relative.patient_sex:
                return own, False
            is_informant, link = False, word
        if unit in passage.on:
            if not own and _is_taken_as_known(passage, unit):
                break
            if link or is_adjacent or is_informant:
                (told if is_informant else own).extend(passage.on[unit])
                link = link or "adjacent"
        elif "self" in kinds:
            own, told, is_informant, link = own + told, [], False, link or word
        elif "informant" in kinds and not (word in ("noted", "reported") and own):
            is_informant = True
        elif role and link:
            if _ends_aside(passage, unit, link, role, has_findings=bool(own)):
                break
        elif role == "whose":
            link = word if "having" in kinds else ""
        elif role:
            if word in ("who", "died") or (word == "with" and role != "escort"):
                link = word
            elif word not in (",", "diagnosed", "affected", "also") or (
                word == "," and passage.words[unit + 1] != "who"
            ):
                break
        elif "having" in kinds:
            link = link or word
        elif word.isalpha() and word not in ("age", "aged", "alive", "at"):
            is_adjacent &= bool(kinds) and "preposition" not in kinds
    return own, not is_informant


def _turns_to_patient(
    passage: Passage, unit: int, word: str, relative: Relative
) -> bool:
    if word in _PRONOUNS:
        return not relative.is_meant_by(_PRONOUNS[word])
    if word in _POSSESSIVES and "self" not in passage.kinds(unit):
        return relative.sex not in (None, _POSSESSIVES[word])
    if "patient" not in passage.kinds(unit):
        return False
    # "The mother of the patient had", and "had seizures as a child".
    return passage.words[unit - 2] not in ("of", "as") and word != "i"


def _opens_other_clause(passage: Passage, at: int, unit: int) -> bool:
    """Whether "and" leaves a relative before any finding is named.

    As in "he ignores his parents and has" and "his parents are well, and MRI showed".
    """
    after_comma = passage.words[unit - 1] == ","
    following = passage.kinds(unit + 1)
    if unit - after_comma == at + 1:
        return not VERBS.isdisjoint(following)
    if following or unit + 1 in passage.on:
        return False
    return after_comma or passage.words[at] == "parents"


def _is_taken_as_known(passage: Passage, unit: int) -> bool:
    """As in "mother has a video of the seizures" and "..., and ataxia began at 5"."""
    if passage.words[unit - 1] == "the":
        return "having" not in passage.kinds(unit - 2)
    following = passage.kinds(passage.on[unit][0].units[-1] + 1)
    return passage.words[unit - 1] == "and" and not VERBS.isdisjoint(following)


def _ends_aside(
    passage: Passage, unit: int, link: str, role: str, *, has_findings: bool
) -> bool:
    """Whether the main clause resumes after "born to a mother with epilepsy"."""
    if VERBS.isdisjoint(passage.kinds(unit)):
        return has_findings and role == "to" and passage.words[unit] in ("with", "at")
    if link == "with":
        return True
    return has_findings and (role == "to" or passage.words[unit - 1] == ",")
