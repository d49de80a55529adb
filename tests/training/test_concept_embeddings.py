import math

import numpy
import pytest
import torch

from spacy_medssl.encoder import build_encoder
from spacy_medssl.training.checkpoints import Checkpoint
from spacy_medssl.training.hpo import embedding
from spacy_medssl.training.hpo.embedding import ConceptEmbedder, Recipe
from spacy_medssl.training.hpo.variants import Variants


def test_the_losses_follow_their_definitions():
    vectors = torch.tensor([[1.0, 0], [0.6, 0.8], [0, 1]])
    neighbours = torch.tensor([[0.0, 1, 0], [0, 0, 0], [0, 0, 0]])
    relational = embedding.relational_loss(vectors, neighbours)
    assert relational.item() == pytest.approx(math.log(1 + math.exp(-6)), abs=1e-6)
    contrastive = embedding.contrastive_loss(vectors[1:], vectors[1:])
    assert contrastive.item() == pytest.approx(math.log(1 + math.exp(-4)), abs=1e-6)
    skip_gram = embedding.skip_gram_loss(vectors[:1], vectors[1:2], vectors[None, 2:])
    assert skip_gram.item() == pytest.approx(math.log(1 + math.exp(-0.6)) + math.log(2))


@pytest.mark.parametrize(
    "options", [{}, {"pooling": "max_mean", "semantic": "skip_gram"}]
)
def test_neighbours_end_nearer_than_strangers(
    small_ontology, tiny_encoder, tmp_path, options
):
    recipe = Recipe(16, 40, 32, learn_rate=0.003, relational_weight=1.0, **options)
    encoder = build_encoder(str(tiny_encoder))
    embedder = ConceptEmbedder(encoder, Variants(small_ontology), recipe)

    def contrast():
        table = embedder.table()
        vector = dict(zip(table.hpo_ids, table.vectors, strict=True))
        near = [
            vector[t.id] @ vector[p] for t in small_ontology.values() for p in t.parents
        ]
        return numpy.mean(near) - (table.vectors @ table.vectors.T).mean()

    before = contrast()
    embedder.train(Checkpoint(tmp_path / "checkpoint", "", []))
    assert contrast() > before + 0.05
