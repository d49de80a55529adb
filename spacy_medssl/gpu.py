"""Choose the device."""

from .errors import MedsslError, require_extra


def use_gpu(gpu: int = 0) -> None:
    """Put the models that are made from now on on this GPU. -1 changes nothing."""
    if gpu < 0:
        return
    require_extra("gpu", "torch", "transformers", "cupy")
    import spacy
    import torch

    if gpu >= torch.cuda.device_count():
        raise MedsslError(f"No CUDA GPU number {gpu} was found on this machine")
    spacy.require_gpu(gpu)
    # One pool for both libraries, or each holds memory that the other lacks.
    from thinc.api import use_pytorch_for_gpu_memory

    use_pytorch_for_gpu_memory()
