"""HPO terms and personal experience tweets, learnt from unlabelled health text."""

import os

# ONNX Runtime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from .errors import MedsslError
from .loading import load, use_ontology

__all__ = ["MedsslError", "load", "use_ontology"]
