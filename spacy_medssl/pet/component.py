"""The `pet_textcat` component."""

import json
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple, cast

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d

from ..encoder import PrefetchingPipe, model_from_files, model_to_files
from ..encoder.stock import has_listener
from ..errors import MedsslError
from ..pipelines import locate_pipeline
from ..storage.components import Files, Stored
from ..text.words import word_tokenizer
from .calibration import Calibration, best_threshold, fit_calibration
from .labels import PET, classes_of, target_of
from .medicine_table import MedicineTable, bundled_table
from .medicines import MedicineList
from .model import start_logits
from .normaliser import Normaliser
from .objectives import Floats, Objective
from .passages import Passage, best_rows, mostly_about_medicines, split_post, whole_post
from .screen import Screen

STATE_FILE = "classifier.json"
MEDICINES_FILE = "medicines.tsv.gz"
SCREEN_FILE = "screen.safetensors"

_BATCH_SIZE = 1000
# A start classifier is calibrated already, and a few held-out labels would only add
# noise. Its scores and threshold count for about as much as fifty of them.
_START_POSTS = 50
_START_PRIOR = 10


class Predictions(NamedTuple):
    scores: Floats
    """Each post's calibrated probability of each class."""
    passages: list[Passage]
    """The passage of each post that has those scores."""


class PostClassifier(Stored, PrefetchingPipe):
    """Sets `doc.cats`, and its decision in `doc._.pet_label` and `doc._.pet`."""

    format_version = 3

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "pet_textcat",
        *,
        loss: Objective,
        normaliser: Normaliser,
        rename_rate: float = 0.0,
        threshold: float | None = None,
        use_screen: bool = True,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        if loss.passes > 1 and has_listener(model):
            raise MedsslError(
                "A loss with several passes needs an encoder of its own, not a "
                "listener: use medssl.Encoder.v1 or "
                "spacy-transformers.Tok2VecTransformer.v3"
            )
        if not 0 <= rename_rate <= 1 or not 0 <= (threshold or 0) <= 1:
            raise MedsslError("threshold and rename_rate must be between 0 and 1")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": [], "by_passage": False, **_untrained()}
        self.screen: Screen | None = None
        self.use_screen = use_screen
        self.loss = loss
        self.normaliser = normaliser
        self.rename_rate = rename_rate
        self.scorer = scorer
        self._chosen_threshold = threshold
        self._tokenizer = word_tokenizer(vocab)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def listens(self) -> bool:
        """Whether the encoder is a listener, which reads posts unnormalised."""
        return has_listener(self.model)

    @property
    def threshold(self) -> float:
        """With two classes, the probability from which the first is chosen."""
        chosen = self._chosen_threshold
        return self.cfg["threshold"] if chosen is None else chosen

    @property
    def no_medicine_penalty(self) -> float:
        """What is taken off the log-odds of a post that refers to no medicine."""
        return self.cfg.get("no_medicine_penalty", 0.0)

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if self.model.get_ref("output_layer").has_dim("nO"):
            raise MedsslError(f"{self.name} cannot get new labels once initialized")
        self.cfg["labels"].append(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        medicines: Sequence[str] = (),
        start: str | None = None,
    ) -> None:
        """Take the labels as given or added, or else from the examples.

        Of two labels the first is the positive one, and PET always comes first.
        `medicines` are names to know beside the bundled ones. `start` is a saved
        classifier with the same model and labels, or "bundled", to train on from.
        """
        validate_get_examples(get_examples, "PostClassifier.initialize")
        for label in labels or self.labels or _labels_in(get_examples()):
            self.add_label(label)
        self.cfg["labels"].sort(key=lambda label: label != PET)
        self.cfg.update(_untrained())
        self.screen = None
        self.normaliser.add_medicines(medicines)
        pets = (
            whole_post(eg.predicted).text
            for eg in get_examples()
            if eg.reference.cats.get(PET, 0) > 0.5
        )
        self.cfg["by_passage"] = (
            self.labels == (PET,)
            and not self.listens
            and mostly_about_medicines(pets, self.normaliser.names_a_medicine)
        )
        if start:
            self._take_weights(start)
            return
        docs = [eg.predicted for eg in islice(get_examples(), 10)]
        docs = self._inputs(docs, [self.normaliser(doc.text) for doc in docs])
        logits = self.model.ops.alloc2f(len(docs), len(classes_of(self.labels)))
        self.model.initialize(X=docs, Y=logits)

    def _take_weights(self, start: str) -> None:
        cfg, medicines = self.cfg, self.normaliser.medicines
        self.from_disk(locate_pipeline(start) / "pet_textcat")
        if self.cfg["labels"] != cfg["labels"]:
            raise MedsslError(f"{start} has other labels than the training posts")
        cfg["start_threshold"] = self.cfg["threshold"]
        cfg["no_medicine_penalty"] = self.no_medicine_penalty
        self.cfg, self.normaliser.medicines, self.screen = cfg, medicines, None

    def probabilities(self, docs: Iterable[Doc]) -> Floats:
        """Return each doc's calibrated probability of each class."""
        return self._in_batches(lambda batch: self.predict(batch).scores, docs)

    def logits(self, docs: Iterable[Doc]) -> Floats:
        """Return each doc's logits, before calibration and without the screen."""

        def read(batch: list[Doc]) -> Floats:
            passages = [*map(self.passages, batch)]
            texts = [self.normaliser(p.text) for own in passages for p in own]
            logits = self._start(batch, texts)()
            logits[:, 0] -= [p.penalty for own in passages for p in own]
            return logits[best_rows(logits[:, 0] - logits[:, 1], passages)]

        return self._in_batches(read, docs)

    def passages(self, doc: Doc) -> list[Passage]:
        """Return what is read of a post. The post's score is its best passage's."""
        if self.cfg["by_passage"]:
            penalty = self.no_medicine_penalty
            return split_post(doc, self.normaliser.names_a_medicine, penalty)
        return [whole_post(doc)]

    def start(self, docs: list[Doc]) -> Callable[[], Predictions]:
        passages = [*map(self.passages, docs)]
        every = [passage for own in passages for passage in own]
        texts = [self.normaliser(passage.text) for passage in every]
        scores = numpy.full((len(texts), len(classes_of(self.labels))), numpy.nan)
        if self.screen and self.use_screen:
            scores[:, 0] = self.screen(texts, self.threshold)
            scores[:, 1] = 1 - scores[:, 0]
        unclear = numpy.isnan(scores).any(axis=1)
        logits = self._start([*compress(docs, unclear)], [*compress(texts, unclear)])

        def finish() -> Predictions:
            scores[unclear] = Calibration(*self.cfg["calibration"])(logits())
            scores[:, 0] *= numpy.exp([-passage.penalty for passage in every])
            scores[:] /= scores.sum(axis=1, keepdims=True)
            rows = best_rows(scores[:, 0], passages)
            return Predictions(scores[rows], [every[row] for row in rows])

        return finish

    def set_annotations(self, docs: Iterable[Doc], predictions: Predictions) -> None:
        labels, classes = self.labels, classes_of(self.labels)
        scores, passages = predictions
        if len(classes) == 2:
            decisions = (scores[:, 0] < self.threshold).astype(int)
        else:
            decisions = scores.argmax(axis=1)
        rows = zip(docs, scores.tolist(), decisions, passages, strict=True)
        for doc, row, decision, passage in rows:
            doc.cats.update(zip(labels, row, strict=False))
            doc._.pet_label = classes[decision]
            if passage.offsets:
                doc._.pet_offsets = passage.offsets

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "PostClassifier.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not examples:
            return losses
        set_dropout_rate(self.model, drop)
        docs = [example.predicted for example in examples]
        # A long post's label is learnt from the passage that decides its score.
        passages = self._best_passage(docs)
        texts = [self.normaliser(passage.text, self.rename) for passage in passages]
        docs = self._inputs(docs, texts)
        # All passes go in one batch, since under mixed precision a second
        # backprop would overwrite the first. spacy-transformers needs them copied.
        docs += [doc.copy() for _ in range(self.loss.passes - 1) for doc in docs]
        logits, backprop = self.model.begin_update(docs)
        penalties = [passage.penalty for passage in passages] * self.loss.passes
        logits[:, 0] -= self.model.ops.asarray1f(penalties)
        loss, gradient = self.get_loss(examples, logits)
        backprop(gradient)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        """`scores` has the logits of all examples for one pass, then for the next."""
        targets = self._targets(examples)
        logits = self.model.ops.to_numpy(scores).reshape(-1, *targets.shape)
        loss, gradient = self.loss(logits, targets, self.cfg["step"])
        d_scores = cast(Floats2d, gradient.reshape(scores.shape))
        return loss, self.model.ops.asarray2f(d_scores)

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        # Counted here and saved, so that a ramp-up needs no callback and resumes.
        self.cfg["step"] += 1
        # The screen approximates the weights as they were before this update.
        self.screen = None

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit the probabilities and the threshold to labels not used in training."""
        labelled = [example for example in examples if example.reference.cats]
        targets = self._targets(labelled)
        if not labelled or not targets.any(axis=0).all():
            raise MedsslError("Calibration needs labelled posts of every class")
        logits = self.logits(example.predicted for example in labelled)
        start = self.cfg.get("start_threshold")
        calibration = fit_calibration(logits, targets, _START_PRIOR if start else 1)
        self.cfg["calibration"] = list(calibration)
        self.screen = None
        if targets.shape[1] == 2:
            best = best_threshold(calibration(logits)[:, 0])
            share = _START_POSTS / (_START_POSTS + len(labelled))
            self.cfg["threshold"] = best + share * (start - best) if start else best

    def rename(self, stand_in: str) -> str:
        """Return a random medicine at `rename_rate`, to imitate unlisted names."""
        if random.random() < self.rename_rate:
            return random.choice(bundled_table().common_names)
        return stand_in

    def to_files(self) -> Files:
        # Saved, so that a change to the bundled list does not affect this model.
        medicines = self.normaliser.medicines
        files = {
            STATE_FILE: json.dumps({**self.cfg, "medicines": medicines.own}).encode(),
            MEDICINES_FILE: medicines.table.data,
            **model_to_files(self.model),
        }
        return files | ({SCREEN_FILE: self.screen.to_bytes()} if self.screen else {})

    def from_files(self, files: Files) -> None:
        self.cfg = json.loads(files[STATE_FILE])
        table = MedicineTable(files[MEDICINES_FILE])
        self.normaliser.medicines = MedicineList(self.cfg.pop("medicines"), table)
        model_from_files(self.model, files)
        screen = files.get(SCREEN_FILE)
        self.screen = Screen.from_bytes(screen) if screen else None

    def _targets(self, examples: Iterable[Example]) -> Floats:
        labels = self.labels
        return numpy.array([target_of(eg.reference.cats, labels) for eg in examples])

    def _in_batches(
        self, read: Callable[[list[Doc]], Floats], docs: Iterable[Doc]
    ) -> Floats:
        return numpy.concatenate(
            [*map(read, minibatch(docs, _BATCH_SIZE))] or [read([])]
        )

    def _best_passage(self, docs: list[Doc]) -> list[Passage]:
        """Return the passage of each post that the model now scores highest."""
        passages = [*map(self.passages, docs)]
        long = [doc for doc, own in zip(docs, passages, strict=True) if len(own) > 1]
        best = iter(self.predict(long).passages if long else ())
        return [next(best) if len(own) > 1 else own[0] for own in passages]

    def _start(self, docs: list[Doc], texts: list[str]) -> Callable[[], Floats]:
        if not self.model.get_ref("output_layer").has_dim("nO"):
            raise MedsslError(
                f"{self.name} is untrained: use spacy_medssl.load_pet(), or make a "
                "model with medssl pet train"
            )
        return start_logits(self.model, self._inputs(docs, texts))

    def _inputs(self, docs: list[Doc], texts: list[str]) -> list[Doc]:
        """Return the docs that the model reads: new ones, of the normalised `texts`.

        They are tokenized alike whichever tokenizer the pipeline has.
        """
        return docs if self.listens else list(map(self._tokenizer, texts))


def _labels_in(examples: Iterable[Example]) -> list[str]:
    cats = [example.reference.cats for example in examples]
    # Without data, `nlp.initialize` passes a single unlabelled example.
    if len(cats) > 1 and not any(cats):
        raise MedsslError("No training post has a label: all their `cats` are empty")
    return list(dict.fromkeys(label for row in cats for label in row)) or [PET]


def _untrained() -> dict[str, Any]:
    return {
        "calibration": [1.0, [0.0]],
        "threshold": 0.5,
        "start_threshold": None,
        "no_medicine_penalty": 0.0,
        "step": 0,
    }
