"""Predict the outcomes of MIMIC-III ICU stays, with and without phenotypes."""
