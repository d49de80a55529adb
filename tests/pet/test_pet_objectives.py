import math

import numpy
import pytest
import torch

from spacy_medssl import MedsslError
from spacy_medssl.pet.calibration import best_threshold, fit_calibration
from spacy_medssl.pet.objectives import make_consistency, make_cross_entropy

TARGETS = numpy.array([[1, 0, 0], [0.2, 0.5, 0.3], [0, 0, 0], [0, 0, 0]])


def logits_of(*passes):
    """Two-class logits that give these probabilities of the first class."""
    first = numpy.array(passes)
    return numpy.log(numpy.stack([first, 1 - first], axis=-1))


def test_cross_entropy_by_hand_ignores_the_unlabelled_post():
    targets = numpy.array([[1, 0], [0, 1], [0, 0]])
    loss, gradient = make_cross_entropy()(logits_of([0.8, 0.4, 0.9]), targets, 0)
    assert loss == pytest.approx(-(math.log(0.8) + math.log(0.6)) / 2)
    assert gradient[0] == pytest.approx(numpy.array([[-0.1, 0.1], [0.2, -0.2], [0, 0]]))


def test_cross_entropy_of_soft_labels_matches_torch():
    logits = torch.randn(1, 4, 3, dtype=torch.float64, requires_grad=True)
    wanted = torch.nn.functional.cross_entropy(logits[0, :2], torch.tensor(TARGETS[:2]))
    wanted.backward()
    loss, gradient = make_cross_entropy()(logits.detach().numpy(), TARGETS, 0)
    assert loss == pytest.approx(wanted.item())
    assert gradient == pytest.approx(logits.grad.numpy())


def test_a_batch_without_labels_has_no_classification_loss():
    loss, gradient = make_cross_entropy()(logits_of([0.9]), numpy.zeros((1, 2)), 0)
    assert loss == 0
    assert not gradient.any()


def test_consistency_by_hand_is_the_papers_formula():
    objective = make_consistency(labelled_share=0.1, ramp_up_steps=100)
    logits = logits_of([0.8, 0.3], [0.6, 0.7])
    loss, gradient = objective(logits, numpy.array([[1, 0], [0, 0]]), 50)
    weight = 0.1 * math.exp(-1.25)
    assert loss == pytest.approx((-math.log(0.8) + weight * (0.2**2 + 0.4**2)) / 2)
    # The unlabelled post: 2 w (z - z') z (1 - z), over a batch of two.
    pull = weight * 0.4 * 0.21
    assert gradient[:, 1, 0] == pytest.approx([-pull, pull])


def test_consistency_gradient_matches_torch():
    logits = torch.randn(2, 4, 3, dtype=torch.float64, requires_grad=True)
    first, second = logits.softmax(-1)
    classification = -(torch.tensor(TARGETS) * first.log()).sum() / 4
    wanted = classification + 3 * 0.5 * torch.nn.functional.mse_loss(first, second)
    wanted.backward()
    objective = make_consistency(labelled_share=0.5, ramp_up_steps=5, max_weight=3)
    loss, gradient = objective(logits.detach().numpy(), TARGETS, 9)
    assert loss == pytest.approx(wanted.item())
    assert gradient == pytest.approx(logits.grad.numpy())


def test_the_ramp_up_is_gaussian_and_then_flat():
    objective = make_consistency(labelled_share=0.25, ramp_up_steps=10, max_weight=2)
    weights = [objective.weight(step) for step in (0, 5, 10, 99)]
    assert weights == pytest.approx([0.003369, 0.143252, 0.5, 0.5], abs=1e-6)


def test_a_bad_share_is_refused():
    with pytest.raises(MedsslError, match="labelled_share"):
        make_consistency(labelled_share=1100, ramp_up_steps=10)


def test_calibration_recovers_the_true_probabilities():
    rng = numpy.random.default_rng(0)
    truth = rng.uniform(0.02, 0.98, 20_000)
    is_first = rng.random(len(truth)) < truth
    overconfident = 3 * logits_of(truth)[0] + [2, 0]
    calibration = fit_calibration(overconfident, numpy.c_[is_first, ~is_first])
    assert calibration(overconfident)[:, 0] == pytest.approx(truth, abs=0.015)


def test_two_separable_posts_give_no_certainty():
    logits = logits_of([0.7, 0.3])[0]
    assert 0.7 < fit_calibration(logits, numpy.eye(2))(logits)[0, 0] < 0.9


def test_the_threshold_is_half_the_best_expected_f1():
    # Keeping the top two expects 2 * 1.5 / (2 + 1.8).
    assert best_threshold(numpy.array([0.1, 0.9, 0.2, 0.6])) == pytest.approx(1.5 / 3.8)
