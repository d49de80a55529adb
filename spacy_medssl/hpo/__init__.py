"""The components that find HPO terms, and what they write on a doc."""
