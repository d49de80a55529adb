"""Selective supervision: choose documents to label, and fine-tune on the labels."""
