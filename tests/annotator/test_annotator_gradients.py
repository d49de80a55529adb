"""Each loss against its definition, and each gradient against finite differences."""

import math

import numpy
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_medssl.encoder import build_encoder
from spacy_medssl.hpo.annotator import build_span_model, losses

RNG = numpy.random.default_rng(0)


def slopes(function, array, step):
    found = numpy.zeros_like(array)
    for place in numpy.ndindex(array.shape):
        value = array[place]
        array[place] = value + step
        above = function()
        array[place] = value - step
        below = function()
        array[place] = value
        found[place] = (above - below) / (2 * step)
    return found


def test_relevance_is_weighted_binary_cross_entropy():
    logits, truths = numpy.array([0.0, math.log(3), 50]), numpy.array([1.0, 0, 0])
    loss, gradient = losses.relevance_loss(logits, truths, numpy.array([1.0, 2, 0]))
    assert loss == pytest.approx(math.log(2) + 2 * math.log(4))
    assert gradient == pytest.approx([-0.5, 1.5, 0])


def test_classes_have_cross_entropy():
    loss, gradient = losses.class_loss(numpy.log([[1.0, 3]]), numpy.array([1]))
    assert loss == pytest.approx(-math.log(0.75))
    assert gradient[0] == pytest.approx([0.25, -0.25])


@pytest.mark.parametrize(
    ("name", "expected"),
    [("euclidean", math.sqrt(0.8)), ("softmax", math.log(1 + math.exp(4)))],
)
def test_distance_losses(name, expected):
    vectors, arguments = numpy.array([[0.6, 0.8]]), (numpy.eye(2), numpy.array([0]))
    function = losses.DISTANCE_LOSSES[name]
    loss, gradient = function(vectors, *arguments)
    assert loss == pytest.approx(expected)
    numeric = slopes(lambda: function(vectors, *arguments)[0], vectors, 1e-6)
    assert gradient == pytest.approx(numeric, abs=1e-5)


@pytest.fixture
def model(tiny_encoder):
    model = build_span_model(build_encoder(str(tiny_encoder)), 4, 5, max_span_words=3)
    model.get_ref("frequent").set_dim("nO", 2)
    model.initialize(X=[Doc(Vocab(), ["fever"])])
    from_ends = model.get_ref("vectors").layers[1]
    from_ends.set_param("W", RNG.normal(size=(4, 64)).astype("f") / 8)
    return model


def test_relevance_reads_the_first_last_and_mean_vectors(model):
    head, words = model.get_ref("relevance"), RNG.normal(size=(6, 32)).astype("f")
    first, last, inner = numpy.split(head.layers[0].predict(words), 3, axis=1)
    hidden = numpy.maximum(first[1] + last[3] + inner[1:4].mean(axis=0), 0)
    expected = hidden @ head.get_param("W") + head.get_param("b")[0]
    assert head.predict(words)[2, 1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["relevance", "vectors"])
def test_heads_backpropagate(model, name):
    head, words = model.get_ref(name), RNG.normal(size=(6, 32)).astype("f")
    spans = numpy.array([0, 1, 1, 5]), numpy.array([3, 1, 2, 1])
    inputs = words if name == "relevance" else (words, *spans)
    outputs, backprop = head.begin_update(inputs)
    weights = RNG.normal(size=outputs.shape).astype("f")
    pairs = [(words, backprop(weights))]
    pairs += [(head.get_param(p), head.get_grad(p)) for p in head.param_names]
    for array, gradient in pairs:
        numeric = slopes(lambda: (head.predict(inputs) * weights).sum(), array, 1e-3)
        numpy.testing.assert_allclose(gradient, numeric, atol=0.02)
