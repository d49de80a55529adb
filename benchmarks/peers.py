"""The peers that speed is measured against."""

import time
from collections.abc import Sequence

BERT_BASE = "google-bert/bert-base-uncased"


def bert_base_seconds(texts: Sequence[str], batch_size: int = 32) -> float:
    """The time of a bare BERT-base fp32 forward pass over `texts`.

    The peer gets every advantage: tokenising is not timed, and batches are
    sorted by length so that they hold little padding.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModel.from_pretrained(BERT_BASE, dtype=torch.float32).eval()
    rows = sorted(tokenizer(list(texts), truncation=True)["input_ids"], key=len)
    batches = [
        tokenizer.pad({"input_ids": rows[i : i + batch_size]}, return_tensors="pt")
        for i in range(0, len(rows), batch_size)
    ]
    with torch.inference_mode():
        model(**batches[0])
        started = time.perf_counter()
        for batch in batches:
            model(**batch)
        return time.perf_counter() - started
