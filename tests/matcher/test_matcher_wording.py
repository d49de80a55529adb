"""Each line is a text, then `>` and exactly the terms that it has."""

import pytest

FORMS = """
MRI showed two meningiomas. > Meningioma
short distal phalanges of the toes > Short distal phalanx of toe
The thumbs are hypoplastic. > Short thumb
She was hypotonic. > Hypotonia
an anemic child > Anemia
He vomited twice. > Vomiting
oesophageal atresia and haemolytic anaemia > Esophageal atresia; Hemolytic anemia
gastro-oesophageal reflux > Gastroesophageal reflux
café-au-lait spots > Cafe-au-lait spot
pre-auricular tags > Preauricular skin tag
ADMITTED WITH JAUNDICE AND FEVER. > Jaundice; Fever
There is 2-3 toe syndactyly on the left foot. > 2-3 toe syndactyly
2/3 toe syndactyly > 2-3 toe syndactyly
syndactyly of toes 2,3 > 2-3 toe syndactyly
fifth finger clinodactyly > Clinodactyly of the 5th finger
type 2 diabetes > Type II diabetes mellitus
Raynaud’s phenomenon > Raynaud phenomenon
hypotonnia > Hypotonia
long philturm > Long philtrum
Ambigous genitalia > Ambiguous genitalia
"""

ORDER_AND_INSERTIONS = """
Meconium passage was delayed. > Delayed passage of meconium
atrophy of the cerebellum > Cerebellar atrophy
The palate is high. > High palate
The neck was somewhat short. > Short neck
pain in the left knee > Knee pain
hearing loss, sensorineural > Sensorineural hearing impairment
fifth fingers with clinodactyly > Clinodactyly of the 5th finger
elevated levels of lactate > Increased circulating lactate concentration
recurrent encapsulated bacterial infections > Recurrent bacterial infections
a deficiency of vitamin D > Decreased circulating vitamin D concentration
vitamin A deficiency > Reduced circulating vitamin A concentration
"""

OTHER_WORDS = """
enlarged spleen > Splenomegaly
lung hemorrhage > Pulmonary hemorrhage
long lashes > Long eyelashes
elevated ALT > Elevated circulating alanine aminotransferase concentration
bilateral undescended testes > Bilateral cryptorchidism
left undescended testis > Unilateral cryptorchidism
a systolic murmur > Systolic heart murmur
thin upper vermilion > Thin upper lip vermilion
squared off helices > Squared superior portion of helix
mentally retarded > Intellectual disability
The sodium was low. > Hyponatremia
new a fib > Atrial fibrillation
"""

COORDINATION = """
Born with a cleft lip and palate. > Cleft lip; Cleft palate
cleft lip/palate > Cleft lip; Cleft palate
The ears are low-set and posteriorly rotated. > Low-set ears; Posteriorly rotated ears
shortening of the metacarpals and metatarsals > Short metacarpal; Short metatarsal
sparse hair, eyebrows and eyelashes > Sparse hair; Sparse eyebrow; Sparse eyelashes
palmar and plantar pits > Palmar pits; Plantar pits
palmar and/or plantar pits > Palmar pits; Plantar pits
branchial fistulas or cysts > Branchial fistula; Branchial cyst
atrial and ventricular septal defects > Atrial septal defect; Ventricular septal defect
short fourth and fifth metacarpals > Short 4th metacarpal; Short 5th metacarpal
thumbs and halluces are broad > Broad thumb; Broad hallux
long, smooth philtrum > Long philtrum; Smooth philtrum
weakness and wasting of the muscles > Muscle weakness; Skeletal muscle atrophy
hypo- and hyperthyroidism > Hypothyroidism; Hyperthyroidism
nausea and vomiting > Nausea; Vomiting
"""

SEPARATE_ITEMS = r"""
HEAD: large ears > Macrotia
Chest: pain > Pain
Chest - pain > Pain
Chest- pain > Pain
fever, chest, pain > Fever; Pain
- hearing\n- loss of weight > Weight loss
EYES\nSmall mouth > Narrow mouth
head\tsmall >
It was short. Neck supple. >
large head, ears normal > Macrocephaly
flat nasal bridge, thin upper lip > Depressed nasal bridge; Thin upper lip vermilion
cleft lip and palate is intact > Cleft lip
normal palate and lip pits > Lip pit
chest pain and shortness of breath > Chest pain; Dyspnea
renal cysts and hepatic fibrosis > Renal cyst; Hepatic fibrosis
short neck, fingers and toes are long > Short neck; Long fingers; Long toe
short stature hypotonia seizures > Short stature; Hypotonia; Seizure
"""

NEGATION_WORDS = """
He has no speech. > Absent speech
absent reflexes > Areflexia
no speech delay > Delayed speech and language development
The neck is not short. >
The neck isn't short. >
short neck and normal fingers > Short neck
The fingers are normal and long. >
non-febrile seizures > Seizure
"""

TRAPS = """
The microarray came back negative. >
Lymphocytes were cultured for the karyotype. >
MOUTH: nothing of note. >
All results were filed, which seemed odd. >
Boil one mole of it, cutting the corn. >
oral hypoglycemic agents >
hypotonic saline >
The small bowel and the liver edge were seen. >
He denies alcohol. Hair and sweat were sampled. >
ST depression >
Glasgow Coma Scale >
tumor necrosis factor >
the left hemithorax >
Thick scalp hair >
abnormal renal function > Abnormal renal physiology
The device is low-set. >
mild to moderate intellectual disability > Intellectual disability
"""

OTHER_SENSES = """
postvoid dribbling >
dribbling since infancy > Drooling
a dimple over the tib-fib bend >
left shift of the curve >
hepatitis B core antigen >
hepatitis B > Hepatitis
a positive cough impulse >
the short arm of chromosome 4 >
strong suck reflex >
good weight gain >
She gained weight well. >
She gained weight. > Increased body weight
difficulty with weight gain > Failure to thrive
stroke risk >
thumb abduction 5/5 >
the renal pelvis >
urine organic acids >
serum ANA >
CRP remained low >
edema to the knee > Edema
white scalp patches >
Stool sodium was low. >
Dent disease >
shifting dullness >
"""

MOODS = """
a depressed child > Depression
She has been depressed since March. > Depression
depressed columella >
The columella is depressed. >
a depressed and short columella > Short columella
blind sacral dimple > Sacral dimple
an irritable hip >
agitated saline >
"""

INEXACT_SYNONYMS = """
eye drops >
dried blood spots >
a birthmark >
sinus tract disease >
bloody stools > Hematochezia
eyelid hooding > Hooded eyelid
"""

SIDES = """
left ptosis > Ptosis
unilateral ptosis > Unilateral ptosis
The right kidney is absent. > Unilateral renal agenesis
left-sided cleft lip > Unilateral cleft lip
"""

MOST_SPECIFIC = """
Severe scoliosis; autosomal recessive inheritance is likely. > Scoliosis
basal cell carcinoma > Basal cell carcinoma
autism spectrum disorder > Autistic behavior
Aplasia/Hypoplasia of the thumb > Aplasia/Hypoplasia of the thumb
She is always on edge. > Irritability
"""


def cases(*tables):
    for table in tables:
        for line in table.strip().split("\n"):
            text, _, names = line.rpartition(" >")
            text = text.replace(r"\n", "\n").replace(r"\t", "\t")
            expected = sorted(name.strip() for name in names.split(";") if name)
            yield pytest.param(text, expected, id=line.rpartition(" >")[0])


@pytest.mark.parametrize(
    ("text", "expected"), list(cases(FORMS, ORDER_AND_INSERTIONS, OTHER_WORDS))
)
def test_finds_other_wordings(terms, text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(("text", "expected"), list(cases(COORDINATION, MOST_SPECIFIC)))
def test_gives_each_finding_its_own_term(terms, text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), list(cases(SEPARATE_ITEMS, NEGATION_WORDS, TRAPS))
)
def test_finds_no_more_than_is_said(terms, text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), list(cases(OTHER_SENSES, MOODS, INEXACT_SYNONYMS, SIDES))
)
def test_takes_words_in_the_sense_that_is_meant(terms, text, expected):
    assert terms(text) == expected


def test_the_model_may_veto_a_derived_form_of_an_inexact_synonym(matcher_nlp):
    matcher = matcher_nlp.get_pipe("hpo_matcher")
    found = (
        matcher.find(matcher_nlp.make_doc(t)) for t in ("weight gain", "gaining weight")
    )
    assert [mention.loose for (mention,) in found] == [False, True]


def test_terms_are_found_by_their_own_names(matcher_nlp, ontology):
    matcher = matcher_nlp.get_pipe("hpo_matcher")
    # A name that lists two findings gives their terms, and an ordinary word none.
    sample = [t for t in list(ontology.values())[::7] if " " in t.name]
    sample = [t for t in sample if not {"and", "or"} & set(t.name.split())]
    missed = [
        term.name
        for term in sample
        if term.id
        not in [m.hpo_id for m in matcher.find(matcher_nlp.make_doc(term.name))]
    ]
    assert missed == []
