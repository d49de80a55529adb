"""Each line is a note, `=>`, and the names of exactly the terms that it gives."""
# ruff: noqa: E501

import pytest

SHORT = {
    "Leukocytosis": "Increased total leukocyte count",
    "Leukopenia": "Decreased total leukocyte count",
    "Neutropenia": "Decreased total neutrophil count",
    "Neutrophilia": "Increased total neutrophil count",
    "Eosinophilia": "Increased total eosinophil count",
    "high ALT": "Elevated circulating alanine aminotransferase concentration",
    "high AST": "Elevated circulating aspartate aminotransferase concentration",
    "high ALP": "Elevated circulating alkaline phosphatase concentration",
    "high CK": "Elevated circulating creatine kinase concentration",
    "high CRP": "Elevated circulating C-reactive protein concentration",
    "high creatinine": "Elevated circulating creatinine concentration",
    "high TSH": "Elevated circulating thyroid-stimulating hormone concentration",
    "low TSH": "Decreased thyroid-stimulating hormone level",
    "high BUN": "Increased blood urea nitrogen",
    "high CSF protein": "Increased CSF protein concentration",
    "low weight": "Decreased body weight",
}

CASES = {
    "wording": """
Hgb 5 g/dl, platelets 250 x10^9/L. => Anemia
Haemoglobin was 141 g/L and the temperature 36.8 °C. =>
Temp 102.4F. Sodium 121 mmol/L. => Fever; Hyponatremia
a serum sodium level of 121 mEq/L => Hyponatremia
Na+: 121, K+ = 6.9 => Hyponatremia; Hyperkalemia
Na 121 K 6.9 Cl 100 => Hyponatremia; Hyperkalemia
Na121 K6.9 => Hyponatremia; Hyperkalemia
Hb 6 s/p transfusion => Anemia
K 2.4 => Hypokalemia
Ca2+ 13.9 mg/dL => Hypercalcemia
Hb-6.1 gm% => Anemia
Sodium, 121 mmol/L; potassium, 4.1 mmol/L => Hyponatremia
Hemoglobin (Hb) was markedly reduced at 6.1 g/dL => Anemia
Decreased hemoglobin (6.9 g/dL) => Anemia
Platelet count on the third hospital day was 20,000/mm3 => Thrombocytopenia
Sodium on 12/03/2021 was 121. => Hyponatremia
Potassium at 14:00: 6.8 => Hyperkalemia
Hemoglobin 2 weeks ago was 6.5 => Anemia
He was febrile to 39.4 overnight. => Fever
Tmax 103.1 => Fever
temperature of 39,2°C => Fever
Temperature 38.0 °C => Fever
Temperature 100.4 °F => Fever
Temperature 37.8 °C =>
Core temperature 33.1 degrees Celsius => Hypothermia
Temperature 39.5℃ => Fever
SpO2 84% on room air => Hypoxemia
sats 82% => Hypoxemia
SODIUM 121 MMOL/L, POTASSIUM 6.8, HEMOGLOBIN 6.1 G/DL => Hyponatremia; Hyperkalemia; Anemia
55 YO MAN. T 39.1 P 124 R 28 BP 80/40 => Fever; Tachycardia; Tachypnea; Hypotension
Bilirubin, direct 4.2 mg/dL => Conjugated hyperbilirubinemia
HbA1c 9.2% => Elevated hemoglobin A1c
HbA1c 75 mmol/mol => Elevated hemoglobin A1c
25-hydroxyvitamin D 8 ng/mL => Decreased circulating vitamin D concentration
1,25-dihydroxyvitamin D 8 ng/mL =>
He was born at 31 weeks. => Premature birth
He was born at 39 weeks. =>
""",
    "value first": """
She had 5.2 g/dL of hemoglobin. => Anemia
with a 39.5°C temperature on arrival => Fever
Blood tests showed 45,000 leukocytes/mm3. => Leukocytosis
WBC 9,000/mm3 with 30% eosinophils, 40% neutrophils => Eosinophilia
WBC 9,000/mm3. Differential: 2% eosinophils, 60% neutrophils =>
""",
    "several at once": """
AST/ALT 320/30 => high AST
AST and ALT were 30 and 450 U/L, respectively. => high ALT
BUN/Cr 80/1.0 => high BUN
Foo, bar and ALT were 900, 20 and 30, respectively. =>
Activity in leukocytes showed levels of 0.5, 0.8 and 1.1 nmol/h/mg. =>
Myoglobin and ALT were 900 and 30, respectively. =>
Normal sodium and a potassium of 6.9 => Hyperkalemia
protein/creatinine 3.5 =>
Na K Cl\\n121 4.0 100 => Hyponatremia
Foo K Cl\\n140 4.0 100 =>
""",
    "tables": """
Hemoglobin\\t6.2\\tg/dL\\t12.0-16.0\\nPlatelets\\t250\\t10^9/L\\t150-400 => Anemia
| Hemoglobin (g/dL) | 11.5 | 12.0–16.0 |\\n| Sodium (mmol/L) | 134 | 133–146 | => Anemia
Hemoglobin (g/dL)  12.0–16.0  11.1 => Anemia
Sodium (135-145 mmol/L): 133 => Hyponatremia
Platelets (10^9/L): 75 => Thrombocytopenia
Platelets (103/µL) 250 =>
Platelets, ×10⁹/L 75 => Thrombocytopenia
Platelets 75 150-400 => Thrombocytopenia
Sodium........121 => Hyponatremia
Creatine kinase\\n4500 U/L => high CK
Hemoglobin 6.2 g/dL\\r\\nSodium 121\\r\\n => Anemia; Hyponatremia
1. Check potassium\\n2. Hypertension\\n3. Sodium 140 =>
""",
    "numbers and units": """
platelets 26 000/mm3 => Thrombocytopenia
platelets 163 000/mm3 =>
platelets 26.000/mm³ => Thrombocytopenia
platelets 2,50,000/cumm =>
platelets 0.4 lakh/cumm => Thrombocytopenia
platelets 45k => Thrombocytopenia
platelets 45 K/uL => Thrombocytopenia
platelets 45 × 10⁹/L => Thrombocytopenia
platelets 45 × 109/L => Thrombocytopenia
platelets 45*10^3/µl => Thrombocytopenia
platelets 45 x10E3/uL => Thrombocytopenia
platelets 45 x 10(9)/L => Thrombocytopenia
platelets 4.5 × 10^4/μL => Thrombocytopenia
platelets 45 G/L => Thrombocytopenia
platelets 45/nl => Thrombocytopenia
platelets 45,000 per cubic millimeter => Thrombocytopenia
platelets 45 => Thrombocytopenia
platelets 1,200,000/µL => Thrombocytosis
platelets 187*103/dl =>
WBC 45,200 cells/mcL => Leukocytosis
hemoglobin 6,9 g/dl => Anemia
hemoglobin 6·9 g/dL => Anemia
hemoglobin 69 g·L−1 => Anemia
hemoglobin 4.1 mmol/L => Anemia
hemoglobin 8.8 mmol/L =>
hematocrit 0.21 => Reduced hematocrit
creatinine 1,026.2 μmol/L => high creatinine
creatinine 1.026,2 µmol/l => high creatinine
creatinine 80 µmol/L =>
CK 25,000 IU/L => high CK
ferritin 2.500 ng/mL =>
TSH 2,345 mIU/L =>
TSH 85 µIU/mL => high TSH
ALT 4.2 µkat/L => high ALT
CRP 4 mg/dL => high CRP
CRP 4 mg/L =>
glucose 1.8 mmol/L => Hypoglycemia
glucose 28 mmol/L => Hyperglycemia
glucose 28 mg/dL => Hypoglycemia
calcium 3.4 mmol/L => Hypercalcemia
ionized calcium 4.9 mg/dL =>
""",
    "ambiguous units": """
Glucose 28. =>
Glucose 480. => Hyperglycemia
Glucose was low at 28. => Hypoglycemia
CRP 4. =>
Calcium 2.4 =>
Calcium 4.5 =>
Creatinine 80 =>
Ammonia 150 =>
Hb 61 => Anemia
Hb 141 =>
Temperature 98.1. =>
Temperature 98.6 C =>
Neutrophils 80 =>
ANC 400 => Neutropenia
""",
    "percentages": """
Neutrophils 85%, lymphocytes 5% =>
Neutrophils 0.3 x10^9/L => Neutropenia
WBC 1.0 x10^9/L, neutrophils 20% => Leukopenia; Neutropenia
WBC 8.0 x10^9/L, neutrophils 40% (50-70) =>
Reticulocyte count 17.2% => Reticulocytosis
""",
    "comparators and changes": """
TSH <0.01 mIU/L => low TSH
TSH <0.001 mIU/L => low TSH
platelets < 10,000 => Thrombocytopenia
platelets >50,000 =>
glucose greater than 600 mg/dL => Hyperglycemia
CRP <20 mg/L =>
Labs were notable for platelets <10,000. => Thrombocytopenia
Paracetamol for a temperature > 38.5. =>
Platelets fell from 237 to 75. => Thrombocytopenia
Haemoglobin dropped from a baseline of 137 to 72 g/L. => Anemia
Hemoglobin fell from 15.5 g/dL to 13.9 g/dL. =>
Sodium rose from 118 to 138 mmol/L. => Hyponatremia
Creatinine 0.9 -> 1.1 -> 3.4 => high creatinine
Hemoglobin fell by 2 g/dL. =>
There was a drop in hemoglobin of 3 g/dL. =>
Hemoglobin was 2 g/dL lower than before. =>
Blood sugars ranged between 250 and 400. => Hyperglycemia
Blood sugars 120-400 mg/dL =>
A 60-year-old man. BP fell from 130/80 to 70/40. => Hypotension
""",
    "stated ranges and flags": """
ALT 45 U/L (normal 7-35) => high ALT
ALT 60 U/L (reference range: 10–65 U/L) =>
ALT 45 U/L [N < 35] => high ALT
ALT 45 U/L (ULN 35) => high ALT
ALT 45 U/L (upper limit of normal, 35 U/L) => high ALT
ALT 45 U/L (normal up to 35) => high ALT
ALT 45 (7 to 35) => high ALT
ALT (45 U/L, normal range 7–35 U/L) => high ALT
ALT 45 U/L; ref. 7-35 => high ALT
ALT 45 U/L (NR 7-35) => high ALT
ALT 45 U/L (n.v. 7-35) => high ALT
ALT 45 U/L (normal values for age: 7-35) => high ALT
Hemoglobin 9.2 g/dL (normal 9.0-14.0) =>
Hemoglobin 11.8 g/dL (normal > 13) => Anemia
Hemoglobin 11.8 g/dL (normal 130-170 g/L) => Anemia
Hemoglobin 14 g/dL (130-170) =>
WBC 7,200/mm3 (4.5-11) =>
WBC 12,200/mm3 (4,500-11,000) => Leukocytosis
WBC 12.2 (4.5-11 x10^9/L) => Leukocytosis
WBC 7200 (4.5-11 x10^9/L) =>
Glucose 28 (70-100) => Hypoglycemia
Calcium 2,0 mmol/l (2,2-2,6) => Hypocalcemia
Renin activity 46.5 ng/ml/h (normal 0.9–1.9 ng/ml/h) => Increased circulating renin concentration
Cortisol 2 µg/dL =>
Sodium 134 L => Hyponatremia
Sodium 134 (L) mmol/L => Hyponatremia
WBC 12.1 H 10^3/uL 4.0-10.5 => Leukocytosis
ALT 48 U/L ↑ => high ALT
ALT 48 U/L (high) => high ALT
ALT was elevated at 48. => high ALT
ALT 60 U/L (within normal limits) =>
Creatinine was normal at 1.4. =>
Potassium was low-normal at 3.6. =>
Platelets were as high as 300. =>
ALP 2110 U/I (vn 35-129 U/I) => high ALP
Sodium 140 mmol/L, low potassium =>
ALT 30 U/L high fever =>
Na 140 low K 4.0 =>
He had a low potassium of 3.5. => Hypokalemia
Ferritin 2.500 ng/mL (15-300) =>
A 60-year-old man. HR 72 (80-120) =>
""",
    "specimens": """
Urine sodium 110 mmol/L =>
Urinary potassium 8 mmol/L, creatinine 25 mg/dL =>
Sodium (urine) 110 mmol/L =>
Urine studies:\\nSodium 110 mmol/L\\nGlucose 500 mg/dL\\n\\nSerum\\nSodium 120 mmol/L => Hyponatremia
Urinalysis: pH 7.0, glucose 1000 mg/dL, WBC 50 =>
Urinalysis was normal. Sodium 121 mmol/L. => Hyponatremia
Poor urine output, creatinine 4.1 mg/dL => high creatinine
CSF glucose 20 mg/dL => Hypoglycorrhachia
CSF glucose 55 mg/dL =>
glucose 20 mg/dL in the CSF => Hypoglycorrhachia
CSF: WBC 900/mm3, glucose 20 mg/dL (serum glucose 95 mg/dL), protein 210 mg/dL => CSF pleocytosis; Hypoglycorrhachia; high CSF protein
A lumbar puncture was done. Glucose was 20 mg/dL and WBC 900/mm3. =>
CSF was clear. Hemoglobin 6 g/dL, WBC 45,000/mm3. => Anemia; Leukocytosis
Pleural fluid showed LDH 2,400 U/L, pH 7.0 and glucose 20 mg/dL. =>
Joint aspiration: WBC 80,000/mm3 =>
Sweat chloride 98 mmol/L => Elevated sweat chloride
Urinary protein 3.5 g/24 h => Proteinuria
Venous gas: pO2 35 mmHg =>
""",
    "not results": """
Potassium 40 mEq given. =>
Potassium 10 mEq/h =>
He received potassium 2 tablets. =>
LISINOPRIL 10 MG 1 TABLET DAILY =>
lisinopril 10 mg 1 in the morning =>
PT IS 65, LIVES ALONE. =>
Vitamin K 1 mg =>
Vitamin D 10 mcg daily, folic acid 1 mg, albumin 25 g =>
Call if temperature above 38.5. =>
Return for a temperature > 101 F. =>
Hold metoprolol for HR < 45. =>
Transfuse to keep hemoglobin at 7. =>
Goal INR 2.5 =>
INR goal 2-3 =>
INR 2.5 is the target. =>
HbA1c 9.1% (goal <7%), glucose 400 mg/dL => Elevated hemoglobin A1c; Hyperglycemia
Check blood glucose at 3 am. =>
Potassium 2 days ago =>
Potassium 2/14 =>
Creatinine clearance 25 mL/min =>
Hemoglobin A2 3.5% =>
Mean corpuscular hemoglobin 6 g/dL =>
Non-HDL cholesterol 30 mg/dL =>
as fever [38] and platelets [12] suggest =>
Stages: T3-22, T4-52; N0-32 =>
Intake of cholesterol (-17.4 mg/dL) fell. =>
Dextrose with potassium 10 mmol/L was started. =>
a balanced t(9;15)(p24;q15) translocation =>
CK7 and CK20 were positive, as was p53. =>
Fractures of T4 and C3 were seen 2 years ago. =>
Mean hemoglobin was 8.1 g/dL. =>
Hemoglobin 8.1 ± 1.2 g/dL =>
RR 5.2 (95% CI 2.1-9.0) =>
The room temperature was 28 °C. =>
A 60-year-old man with a pulmonary artery pressure of 60/25. =>
""",
    "age and sex": """
Pulse 130/min. =>
Pulse 230/min. => Tachycardia
BP 79/48 =>
A 60-year-old man. BP 79/48 on arrival. => Hypotension
A 60-year-old man. BP 148/85. => Hypertension
A 60-year-old man. BP 150/105. => Hypertension
A 60-year-old man. BP 125/80. =>
A 3-week-old infant with a heart rate of 140/min. =>
A three-week-old with a heart rate of 65/min. => Bradycardia
A forty-five-year-old has a pulse of 130. => Tachycardia
45 y/o F with HR 130 => Tachycardia
45M with HR 130 => Tachycardia
The patient (male, 58 years) had HR 130. => Tachycardia
A 58 yr male, Hb 12.5 => Anemia
72yo, HR 130 => Tachycardia
Age: 45  Sex: M\\nHb 12.4 g/dL => Anemia
Age: 45  Sex: F\\nHb 12.4 g/dL =>
A patient aged 45 years. Hb 12.4 g/dL =>
A 45-year-old. His Hb is 12.4 g/dL. => Anemia
The patient is 45 years of age. Pulse 130. => Tachycardia
A man in his late 40s. Respiratory rate 28 breaths/min. => Tachypnea
A 19-year-old girl. Respiratory rate was increased (24 breaths/min). => Tachypnea
Mrs. Smith has a pulse of 130. => Tachycardia
A 12-year-old boy. ALP 320 U/L. =>
A 52-year-old man. ALP 320 U/L. => high ALP
A 2-day-old girl. WBC 24,000/mm3, bilirubin 8 mg/dL, glucose 48 mg/dL. =>
A 4-year-old girl. Creatinine 1.1 mg/dL. => high creatinine
A 4-year-old girl, BMI 15 kg/m2. =>
A 40-year-old woman, BMI 15 kg/m2. => Decreased body mass index
A 40-year-old woman, BMI 27. => Overweight
BMI 41 => Obesity
A 40-year-old man with a 3-day-old wound. Pulse 130. => Tachycardia
Case 1: A 40-year-old man, pulse 80. Case 2: A 2-month-old girl, pulse 140. =>
""",
    "other people and times": """
Born to a 30-year-old woman. Pulse 140. =>
The mother is 30 years old. Pulse 140. =>
His 35-year-old father is well. Pulse 140. =>
Maternal age 38. Pulse 140. =>
A 28-year-old woman brings her 3-week-old son. Pulse 140. =>
A 28-year-old woman gives birth. The newborn's pulse is 140. =>
A 50-year-old man lives with his 2-year-old grandson. Pulse 140. => Tachycardia
A 2-month-old boy. His father died at age 45. Pulse 140. =>
A 30-year-old man, diagnosed at age 2, presents with a pulse of 130. => Tachycardia
A 30-year-old man. At the age of 2 months his pulse was 140. =>
A 30-year-old man. His pulse was 140 at birth. =>
A 30-year-old man. As an infant he had a pulse of 140. =>
A 30-year-old man. On day 2 of life bilirubin was 8 mg/dL. =>
Delivered at 39 weeks of gestation. Pulse 140. =>
A 30-year-old woman at 32 weeks' gestation. Hb 11.2 g/dL, WBC 13,000, ALP 220 U/L. =>
A 30-year-old woman. Hb 11.2 g/dL, WBC 13,000. => Anemia; Leukocytosis
A 30-year-old woman. The fetal heart rate is 150/min. =>
A 30-year-old woman. Ultrasound shows a fetus with a heart rate of 150/min. =>
""",
    "growth": """
Head circumference was 42 cm (-3.5 SD). => Microcephaly
OFC 58 cm (+3.1 SDS) => Macrocephaly
Height 95 cm (−1.5 SD), weight 10 kg (–2.8 SD) => low weight
height z-score -2.6 => Short stature
height (Z = -2.6) => Short stature
Height SDS: -3,2 => Short stature
His height was 3 SD below the mean. => Short stature
Height more than 2 standard deviations above the mean => Tall stature
Height less than 2 SD below the mean =>
Height 150 cm (3 SD) =>
Height is more than 2 SD's below the mean. => Short stature
Head circumference of the patient was 42 cm, which was below P3. => Microcephaly
Height < -2 SD => Short stature
Height between -1 SD and -2 SD =>
Height -3 to -4 SD => Short stature
Weight 9 kg (<3rd percentile) => low weight
Weight 9 kg (<P3) => low weight
Weight at the 3rd centile =>
Weight <10th centile =>
Weight 3rd-10th centile =>
Weight on the 0.4th centile => low weight
HC >97%ile => Macrocephaly
Length is below the third percentile. => Short stature
She is below the 3rd centile for height and weight. => Short stature; low weight
She is at -3 SD for head circumference. => Microcephaly
50th centile for height, 1st centile for weight => low weight
Height and weight were both below the 3rd percentile. => Short stature; low weight
Height, weight and OFC were -3 SD, -1 SD and -4 SD, respectively. => Short stature; Microcephaly
Birth weight 2100 g (5th centile) => Small for gestational age
At birth, weight was 2.1 kg (-2.5 SD) and OFC 30 cm (-3 SD). => Small for gestational age; Primary microcephaly
Born at term. At 5 years, weight was 12 kg (-3 SD). => low weight
Femur length -3 SD =>
Target height 150 cm (-2.5 SD) =>
Height velocity -3 SD =>
Weight for height -3 SD =>
Estimated fetal weight <3rd percentile =>
BMI above the 99th percentile => Increased body mass index
Weight loss of 2% =>
""",
}


def cases():
    for kind, lines in CASES.items():
        for line in lines.strip().splitlines():
            text, _, names = line.partition(" =>")
            text = text.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r")
            expected = [name.strip() for name in names.split(";") if name]
            expected = sorted(SHORT.get(name, name) for name in expected)
            yield pytest.param(text, expected, id=f"{kind}: {text[:60]}")


@pytest.mark.parametrize(("text", "expected"), list(cases()))
def test_terms(measure, text, expected):
    doc = measure(text)
    assert sorted(span.label_ for span in doc.spans["hpo"]) == expected
