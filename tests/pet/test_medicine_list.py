import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_medssl.errors import MedsslError
from spacy_medssl.pet.medicine_table import TABLE, bundled_table, name_key
from spacy_medssl.pet.medicines import MedicineList

medicines = MedicineList()


def marked(text, medicines=medicines):
    for start, end, words, ingredient in reversed(medicines.find(text)):
        assert text[start:end] == words
        text = f"{text[:start]}{{{words}|{ingredient}}}{text[end:]}"
    return text


@pytest.mark.parametrize(
    "wanted",
    [
        "{Zoloft|sertraline}'s fine, but not {paracetamol|acetaminophen}",
        "{zoloft|sertraline}50mg and {Effexor XR|venlafaxine}.",
        "{metoprolol succinate ER|metoprolol} 25",
        "{Tylenol|acetaminophen} or {Tylenol PM|acetaminophen + diphenhydramine}",
        "{Advil Cold & Sinus|ibuprofen + pseudoephedrine}, {Advil|ibuprofen} & a nap",
        "{advil cold &amp; sinus|ibuprofen + pseudoephedrine}",
        "{Nurofen Cold and Flu|ibuprofen + pseudoephedrine}",
        "{Aleve Cold/Sinus|naproxen + pseudoephedrine}",
        "{Tylenol No. 3|acetaminophen + codeine}, {Tylenol|acetaminophen} 3 times",
        "{ibuprofen|ibuprofen} & {acetaminophen|acetaminophen}",
        "{Benadryl|diphenhydramine} plus {melatonin|melatonin}",
        "{Zyrtec|cetirizine}. D is for dog",
        "{Tylenol|acetaminophen}. PM me",
        "{co-codamol|acetaminophen + codeine}, {St. John's wort|st john's wort}",
        "{hydrocodone/acetaminophen|acetaminophen + hydrocodone}",
        "{prozac|fluoxetine}/{lexapro|escitalopram}",
        "two {xans|alprazolam} and {VICODINS|acetaminophen + hydrocodone}",
        "#{Ozempic|semaglutide} #{lexapro|escitalopram}withdrawal",
        "#Thanks{Xanax|alprazolam}",
        "İİ 😴 {Advil|ibuprofen}",
        "{sertaline|sertraline} {welbutrin|bupropion} {ibuprofin|ibuprofen}",
        "{cimbalta|duloxetine} {gabapetnin|gabapentin} {zolofttt|sertraline}",
        "{prednisone|prednisone} {prednisolone|prednisolone}",
        "{zorblaxumab|zorblaxumab} is new",
        "taking {iron|iron} since I started {Yasmin|drospirenone + ethinyl estradiol}",
        "{B12|vitamin b12} shots and 200mg {magnesium|magnesium}",
        "{lithium|lithium} and {magnesium|magnesium}, {zinc|zinc}",
        "my {insulin|insulin}",
    ],
)
def test_names_are_found_with_their_ingredients(wanted):
    text = "".join(part.split("|")[0] for part in wanted.replace("{", "").split("}"))
    assert marked(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Yasmin said that plan B is to iron my shirts, and low iron is common",
        "insulin resistance, lithium-ion batteries, serotonin, glucose, coffee",
        "ambient concerts in Valencia are lyrical, prolly brillant",
        "@xanax_queen https://example.org/zoloft #ambientmusic #concertatlanta",
        "my imigrant parents have compasion for my odessey",
        "lololol in April",
    ],
)
def test_other_senses_and_lookalikes_are_left(text):
    assert marked(text) == text


def test_a_misspelling_of_two_medicines_is_neither():
    assert medicines.table.misspellings.nearest("novolon") == {"novolin", "novolog"}
    assert medicines.find("novolon") == []


@pytest.mark.parametrize(
    ("value", "ingredient"),
    [
        ("Lipitor (atorvastatin calcium) 20mg", "atorvastatin"),
        ("Ethinyl estradiol / norgestimate", "ethinyl estradiol + norgestimate"),
        ("Percocet 5/325 mg tablets", "acetaminophen + oxycodone"),
        ("Amlodipine / zorblax", "amlodipine + zorblax"),
        ("Acetaminophen & Codeine", "acetaminophen + codeine"),
        ("Micardis HCT 40/12.5 mg", "hydrochlorothiazide + telmisartan"),
        ("Prozac 20mg / morning", "fluoxetine"),
        ("Ｚｏｌｏｆｔ™", "sertraline"),
        ("Yasmin", "drospirenone + ethinyl estradiol"),
        ("Sonata 10 mg capsule", "zaleplon"),
        ("sertaline", "sertraline"),
        (" Zorblax  Forte 5mg", "zorblax forte"),
        ("вальсакор", "вальсакор"),
        (" ", None),
        ("N/A", None),
    ],
)
def test_a_columns_value(value, ingredient):
    assert medicines.ingredient_of(value) == ingredient


def test_a_users_names_overrule_the_list():
    lines = ["Zorblax", "happy pills = Zoloft", "ABT-199 = b + a", "Spiro =", "iron"]
    own = pickle.loads(pickle.dumps(MedicineList(lines)))
    assert marked("zorblax, Happy Pills, abt199, Spiro, iron", own) == (
        "{zorblax|zorblax}, {Happy Pills|sertraline}, {abt199|a + b}, Spiro, "
        "{iron|iron}"
    )
    assert not medicines.occurs_in("zorblax")
    with pytest.raises(MedsslError, match="name = ingredient"):
        MedicineList(["= sertraline"])


def test_the_table_is_built_from_the_present_supplement():
    entries = bundled_table().entries
    for line in TABLE.with_name("supplement.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            ingredient, names = line.replace("?", "").split(":")
            assert ingredient.split(" + ") == sorted(ingredient.split(" + "))
            for name in filter(None, map(name_key, [ingredient, *names.split(",")])):
                assert entries[name].ingredient == ingredient


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["Advil", "pm", " ", "#", "-", "xr"]) | st.text()))
def test_medicines_are_in_order_and_apart_in_any_text(parts):
    text = "".join(parts)
    places = [place for found in medicines.find(text) for place in found[:2]]
    assert places == sorted(places)
    assert medicines.ingredient_of(text) != ""
