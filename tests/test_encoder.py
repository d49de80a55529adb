import pickle

import numpy
import pytest
import torch
from transformers import (
    AutoModel,
    AutoTokenizer,
    RobertaConfig,
    RobertaModel,
)

from spacy_medssl import MedsslError
from spacy_medssl.encoder import (
    build_encoder,
    make_optimizer,
    model_from_files,
    model_to_files,
)
from spacy_medssl.encoder.export import export_model
from spacy_medssl.encoder.windows import plan_windows
from spacy_medssl.text import blank_pipeline

TEXTS = [
    "The boy has fever and short ears.",
    "",
    "  \n ",
    "No pain.\r\nLong eye lashes, 36.8 °C",
    "pain " * 300,
]


def docs_of(*texts):
    return list(blank_pipeline().pipe(texts))


def encoder_of(folder, **options):
    return build_encoder(str(folder), **options).initialize()


@pytest.fixture(scope="module")
def tiny_roberta(tiny_encoder, tmp_path_factory):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        pad_token_id=0,
    )
    folder = tmp_path_factory.mktemp("tiny_roberta")
    RobertaModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_a_token_is_the_mean_of_its_pieces_in_the_reference_model(tiny_encoder):
    text = "the boy has fever"
    pieces = AutoTokenizer.from_pretrained(tiny_encoder)(text, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(tiny_encoder)(**pieces).last_hidden_state[0]
    expected = torch.stack([states[1], states[2:5].mean(0), states[5], states[6]])
    vectors, _ = encoder_of(tiny_encoder).predict(docs_of(text, "pain " * 20))
    numpy.testing.assert_allclose(vectors, expected, atol=1e-5)


@pytest.mark.parametrize("family", ["tiny_encoder", "tiny_roberta"])
def test_the_back_ends_agree(family, request):
    encoder, docs = encoder_of(request.getfixturevalue(family)), docs_of(*TEXTS)
    expected = encoder.predict(docs)
    export_model(encoder)
    for doc, before, after in zip(docs, expected, encoder.predict(docs), strict=True):
        assert after.shape == (len(doc), 32)
        numpy.testing.assert_allclose(after, before, atol=0.06)


def test_int8_vectors_do_not_depend_on_the_batch(tiny_encoder):
    encoder = encoder_of(tiny_encoder)
    export_model(encoder)
    docs = docs_of("fever and pain", "short long ear", *TEXTS)
    for doc, in_batch in zip(docs, encoder.predict(docs), strict=True):
        numpy.testing.assert_array_equal(encoder.predict([doc])[0], in_batch)


def test_every_piece_is_kept_once_and_windows_fit():
    (doc,) = docs_of("one two. " * 3 + "word " * 200)
    counts = numpy.arange(len(doc)) % 3 + 1
    windows = plan_windows([doc], counts, max_pieces=32, by_sentence=True)
    kept = [piece for *_, start, end in windows for piece in range(start, end)]
    assert kept == list(range(counts.sum()))
    # The run-on sentence gets shorter windows than a whole doc does.
    assert (windows[:, 1] - windows[:, 0]).max() == 18
    whole = plan_windows([doc], counts, max_pieces=32, by_sentence=False)
    assert (whole[:, 1] - whole[:, 0]).max() == 30


def test_short_sentences_share_a_window_only_within_a_line():
    (doc,) = docs_of("Ears small. Low set.\nNose long.")
    counts = numpy.array([not token.is_space for token in doc], dtype=int)
    windows = plan_windows([doc], counts, max_pieces=128, by_sentence=True)
    assert windows[:, :2].tolist() == [[0, 6], [6, 9]]


def test_training_moves_the_vectors_towards_a_target(tiny_encoder):
    encoder, docs = encoder_of(tiny_encoder, dropout=0.0), docs_of(*TEXTS[:4])
    targets = [numpy.roll(vectors, 1, axis=1) for vectors in encoder.predict(docs)]
    optimizer, losses = make_optimizer(0.01), []
    for _ in range(40):
        outputs, backprop = encoder.begin_update(docs)
        errors = [a - b for a, b in zip(outputs, targets, strict=True)]
        losses.append(sum((error**2).sum() for error in errors))
        backprop(errors)
        encoder.finish_update(optimizer)
    assert losses[-1] < losses[0] / 5


def test_one_exported_file_serves_both_back_ends(tiny_encoder):
    encoder, docs = encoder_of(tiny_encoder, layers=1), docs_of(TEXTS[0])
    export_model(encoder)
    (expected,), files = encoder.predict(docs), model_to_files(encoder)
    for backend in "onnx", "torch":
        loaded = build_encoder("not read", backend=backend)
        model_from_files(loaded, files)
        copied = pickle.loads(pickle.dumps(loaded))
        numpy.testing.assert_allclose(copied.predict(docs)[0], expected, atol=0.02)


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(MedsslError, match=r"Cannot load the encoder .*gone"):
        encoder_of(tmp_path / "gone.safetensors")


def test_pruning_drops_the_units_that_do_least(tiny_encoder, tmp_path):
    model = AutoModel.from_pretrained(tiny_encoder)
    for layer in model.encoder.layer:
        layer.output.dense.weight.data[:, ::2] = 0
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    half, docs = model.config.intermediate_size // 2, docs_of(TEXTS[0])
    pruned = encoder_of(tmp_path, inner_width=half)
    assert pruned.shims[0].config["intermediate_size"] == half
    expected = encoder_of(tmp_path).predict(docs)[0]
    numpy.testing.assert_allclose(pruned.predict(docs)[0], expected, atol=1e-5)


def test_modernbert_can_be_cut_and_frozen_by_layer(tiny_modernbert):
    encoder = encoder_of(tiny_modernbert, layers=2, frozen_layers=1)
    before = {k: v.copy() for k, v in encoder.shims[0].weights().tensors.items()}
    vectors, backprop = encoder.begin_update(docs_of(TEXTS[0]))
    backprop([numpy.sign(own) for own in vectors])
    encoder.finish_update(make_optimizer(learn_rate=0.01))
    after = encoder.shims[0].weights().tensors
    changed = {name for name in before if (before[name] != after[name]).any()}
    assert changed == {n for n in before if n.startswith(("layers.1.", "final_norm"))}
    with pytest.raises(MedsslError, match="needs a BERT or RoBERTa"):
        encoder_of(tiny_modernbert, inner_width=8)
