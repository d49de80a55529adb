"""The classifier's network: an encoder, a mean over tokens and a linear layer."""

from collections.abc import Callable

import numpy
import spacy
from spacy.tokens import Doc
from thinc.api import Linear, Model, chain, list2ragged, reduce_mean, zero_init
from thinc.types import Floats2d, Ragged

from ..encoder import start_encoding
from ..errors import MedsslError
from .objectives import Floats


@spacy.registry.architectures("medssl.PostClassifier.v1")
def build_post_classifier(
    encoder: Model[list[Doc], list[Floats2d]],
) -> Model[list[Doc], Floats2d]:
    """One logit for each class. The encoder may be any tok2vec layer."""
    # Starting from zero, the head sends no random gradient into the encoder.
    output = Linear(init_W=zero_init)
    model: Model = chain(encoder, list2ragged(), reduce_mean(), output)
    model.set_ref("output_layer", output)
    return model


def start_logits(model: Model, docs: list[Doc]) -> Callable[[], Floats]:
    """`model.predict`, with the encoder at work until the function is called."""
    if not docs:
        return lambda: numpy.empty((0, model.get_ref("output_layer").get_dim("nO")))
    encoder, _, pooling, output = model.layers
    tokens = start_encoding(encoder, docs)
    lengths = model.ops.asarray1i([len(doc) for doc in docs])
    return lambda: model.ops.to_numpy(
        output.predict(pooling.predict(Ragged(tokens(), lengths)))
    )


def refuse_listeners(model: Model) -> None:
    """A listener would repeat one pass, and over the text as it was given."""
    if any(hasattr(node, "upstream_name") for node in model.walk()):
        raise MedsslError(
            "pet_textcat needs an encoder of its own, not a listener: use "
            "medssl.Encoder.v1 or spacy-transformers.Tok2VecTransformer.v3"
        )
