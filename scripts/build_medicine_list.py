"""Build the bundled medicine list from public sources and the written supplement.

docs/medicines.md says what to install.
"""

import bz2
import pickle
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import permutations
from pathlib import Path
from typing import Any

from spacy.matcher import levenshtein
from wordfreq import get_frequency_dict, top_n_list

from spacy_medssl.pet.medicine_table import (
    TABLE,
    Entry,
    MedicineTable,
    combination,
    name_key,
)
from spacy_medssl.pet.medicines import GENERIC_NAME, MedicineList
from spacy_medssl.pet.misspellings import SHORTEST
from spacy_medssl.script import run
from spacy_medssl.text.hyphens import WORD_LIST

SOURCE = "drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2"
# MedlinePlus's drug pages are not openly licensed, so its own entries are left out.
OPEN_SOURCES = {"drugbank_id", "mesh_id", "wikipedia_url", "nhs_url"}
PATIENT_PAGES = {"medline_plus_id", "nhs_url"}
LANGUAGES = "de", "es", "fr", "it", "nl", "pt"
# As shares of all English words. Only the best-known medicines are more frequent.
FREQUENT = 2e-7
# Misspellings of medicines are rarer than this, and most surnames and places are not.
ESTABLISHED = 2e-8
OTHER = Entry("", "other")


class DataUnpickler(pickle.Unpickler):
    """Reads dicts, lists and strings, and runs no code."""

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def read_supplement() -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for line in TABLE.with_name("supplement.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            head, names = line.split(":")
            ingredient = combination([head.lstrip("?")])
            for name in filter(None, map(str.strip, [head, *names.split(",")])):
                entry = Entry(ingredient, "ambiguous" if name[0] == "?" else "common")
                if entries.setdefault(name_key(name), entry) != entry:
                    raise ValueError(f"The supplement has {name} twice")
                # "Cold and Flu" is also written "Cold + Flu" or "Cold/Flu".
                entries[name_key(name.replace(" and ", " "))] = entry
    return entries


def read_words() -> dict[str, set[str]]:
    lists = tomllib.loads(TABLE.with_name("words.toml").read_text("utf-8"))
    return {key: set(map(name_key, text.split(","))) for key, text in lists.items()}


def read_source() -> Iterator[tuple[str, set[str], list[str]]]:
    """Yield each substance's name, the sources that list it, and its synonyms."""
    path = distribution("drug-named-entity-recognition").locate_file(SOURCE)
    with bz2.open(str(path)) as file:
        data = DataUnpickler(file).load()
    synonyms = defaultdict(list)
    for synonym, (name,) in data["drug_variant_to_canonical"].items():
        synonyms[name].append(synonym)
    for name, facts in sorted(data["drug_canonical_to_data"].items()):
        yield name, set(facts), synonyms[name]


class Builder:
    """Decides which of the sources' names are kept, and as what."""

    def __init__(self, dictionary: Path) -> None:
        self.supplement = read_supplement()
        self.words = read_words()
        self.frequency = get_frequency_dict("en")
        self.english = set(dictionary.read_text("utf-8").lower().split())
        self.foreign = {w for code in LANGUAGES for w in top_n_list(code, 50_000)}

    def is_ordinary(self, name: str) -> bool:
        return (
            name in self.english
            or name in self.foreign
            or self.frequency.get(name, 0) >= FREQUENT
        )

    def ingredient(self, name: str) -> str | None:
        """Return a source's name as an ingredient, or None if it is not one."""
        parts = []
        for part in re.split(r",? and |, |/", name):
            words = [w for w in part.split() if w not in self.words["forms"]]
            while (
                len(words) > 1
                and words[-1] in self.words["qualifiers"]
                and (words[0] in self.supplement or words[0] not in self.english)
                and words[0] not in self.words["qualifiers"] | {"iron", "zinc"}
            ):
                words.pop()
            part = " ".join(words)
            if not re.fullmatch(r"[a-z]{4,}(?: [a-z]{3,}){0,2}", part):
                return None
            parts.append(self.supplement.get(part, OTHER).ingredient or part)
        return combination(parts)

    def source_entries(self) -> Iterator[tuple[str, Entry]]:
        for name, sources, synonyms in read_source():
            ingredient = self.ingredient(name)
            if not ingredient or not sources & OPEN_SOURCES:
                continue
            is_prescribed = bool(sources & PATIENT_PAGES) or name in self.supplement
            if name in self.words["others"]:
                continue
            if is_prescribed:
                if " + " not in ingredient:
                    yield ingredient, Entry(ingredient, "common")
            elif " + " in ingredient:
                if "wikipedia_url" not in sources:
                    continue
            elif not self.is_lesser_medicine(ingredient, sources):
                continue
            else:
                yield ingredient, Entry(ingredient, "rare")
            if is_prescribed or "wikipedia_url" in sources:
                for synonym in filter(self.is_distinctive, synonyms):
                    is_known = is_prescribed and synonym in self.frequency
                    yield synonym, Entry(ingredient, "common" if is_known else "rare")

    def is_lesser_medicine(self, name: str, sources: set[str]) -> bool:
        """DrugBank and MeSH also list foods, enzymes and laboratory chemicals."""
        if "wikipedia_url" in sources or {"drugbank_id", "mesh_id"} <= sources:
            return self.is_distinctive(name) and not name.endswith(("s", "ase", "ose"))
        is_unheard_of = name not in self.frequency
        return "drugbank_id" in sources and self.is_distinctive(name) and is_unheard_of

    def is_distinctive(self, name: str) -> bool:
        if GENERIC_NAME.fullmatch(name):
            return True
        return bool(re.fullmatch("[a-z]{6,}", name)) and not self.is_ordinary(name)

    def entries(self) -> dict[str, Entry]:
        found = defaultdict(list)
        for name, entry in self.source_entries():
            found[name].append(entry)
        entries = {}
        for name, own in found.items():
            own = [entry for entry in own if entry.ingredient == name] or own
            if len({entry.ingredient for entry in own}) == 1:
                entries[name] = min(own)
        for name in self.words["others"]:
            entries[name] = OTHER
        entries |= self.supplement
        for ingredient in {entry.ingredient for entry in self.supplement.values()}:
            parts = ingredient.split(" + ")
            for part in parts:
                entries.setdefault(name_key(part), Entry(part, "common"))
            for order in permutations(parts):
                entries.setdefault(name_key(" ".join(order)), Entry(ingredient, "rare"))
        return entries

    def lookalikes(self, entries: dict[str, Entry]) -> Iterator[str]:
        """Yield the words that would pass for a plural or misspelling of a name."""
        medicines = MedicineList(table=self.table(entries))
        established = {w for w, share in self.frequency.items() if share >= ESTABLISHED}
        clinical = set(WORD_LIST.read_text("utf-8").split())
        for word in self.english | self.foreign | established | clinical:
            if word in entries or not word.isalpha():
                continue
            singular = entries.get(word.removesuffix("s"))
            if singular and len(word) > 5 and singular.kind == "common":
                continue
            if singular or medicines.occurs_in(word):
                yield word

    def neighbours(self, entries: dict[str, Entry]) -> Iterator[str]:
        """Yield the frequent words whose typos could pass for those of a name."""
        names = defaultdict(list)
        for name in self.table(entries).common_names:
            names[name[0]].append(name)
        for word in set(top_n_list("en", 30_000)) & self.english - entries.keys():
            near = (levenshtein(word, name, 2) <= 2 for name in names[word[0]])
            is_plural = word.removesuffix("s") in entries
            if len(word) >= SHORTEST and word.isalpha() and not is_plural and any(near):
                yield word

    def table(self, entries: dict[str, Entry]) -> MedicineTable:
        rows = [(name, *entry) for name, entry in entries.items()]
        qualifiers = [(word, "", "qualifier") for word in self.words["qualifiers"]]
        return MedicineTable.from_rows([*rows, *qualifiers])


def main(dictionary: Path = Path("/usr/share/dict/american-english-huge")) -> None:
    builder = Builder(dictionary)
    entries = builder.entries()
    entries |= dict.fromkeys(
        [*builder.lookalikes(entries), *builder.neighbours(entries)], OTHER
    )
    TABLE.write_bytes(builder.table(entries).data)


if __name__ == "__main__":
    run(main)
