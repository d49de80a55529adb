"""Train a WordPiece vocabulary for a BERT that starts from scratch."""

from collections.abc import Callable, Iterable

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import BertTokenizer

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def train_vocabulary(texts: Callable[[], Iterable[str]], size: int) -> BertTokenizer:
    tokenizer = Tokenizer(models.WordPiece())
    tokenizer.normalizer = normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    characters: set[str] = set()
    for text in texts():
        characters.update(text)
    alphabet = set(normalizer.normalize_str("".join(characters))) - {" "}
    # Left to itself the trainer numbers these in hash order, and breaks ties by
    # number, so that no two runs would give the same vocabulary.
    endings = [f"##{character}" for character in sorted(alphabet)]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size, special_tokens=_SPECIAL + endings, show_progress=False
    )
    tokenizer.train_from_iterator(texts(), trainer)
    return BertTokenizer(vocab=tokenizer.get_vocab())
