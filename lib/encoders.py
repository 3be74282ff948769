"""Pretrained encoders as featurizers. They need the `encoders` extra: torch and transformers."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from lib.corpus import Corpus, plain_spelling
from lib.errors import InputError

WINDOW = 254  # word pieces read at once, which leaves room for the marks at both ends
BATCH_PIECES = 1024


@lru_cache(maxsize=4)
def _load(kind: str, name: str, **settings: Any) -> Any:
    """A configuration, tokenizer or model, loaded quietly and without running any code it ships."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError('Encoders need an extra. In the project, run: pip install ".[encoders]"')
    import transformers

    transformers.logging.set_verbosity_error()  # it would list every layer that we leave out
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        loader = getattr(transformers, kind)
        return loader.from_pretrained(name, trust_remote_code=False, **settings)
    except Exception as error:  # the hub, JSON, safetensors and torch each have their own kinds
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot load the encoder {name!r}: {cause}") from error


class Encoder(TransformerMixin, BaseEstimator):
    """A row for each token of a `Corpus`, or for each document: the mean of its word pieces.

    A long sentence or document is read in windows of equal length.

    Parameters
    ----------
    name : str or path
        A model on the Hugging Face hub, such as "google-bert/bert-base-cased", or a folder.
    layer : int, optional
        0 is the embeddings, and the default is the last. No later layer is computed.
    """

    def __init__(self, name: str, layer: int | None = None) -> None:
        self.name, self.layer = name, layer

    def depth(self) -> int:
        """The number of layers in the whole model."""
        config = _load("AutoConfig", str(self.name))
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise InputError(f"{self.name} is not a plain encoder of text, as BERT is.")
        return config.num_hidden_layers

    def fit(self, X: Any = None, y: None = None) -> Self:
        """Load the model. Nothing is learned from `X`."""
        self.layer_ = self.depth() if self.layer is None else self.layer
        if self.layer_ not in range(self.depth() + 1):
            raise InputError(f"layer must be from 0 to {self.depth()}, not {self.layer!r}.")
        self._model()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The rows of a corpus, or of a list of documents, at `layer`."""
        return self._encode(X, every_layer=False)[0]

    def layers(self, X: Any) -> np.ndarray:
        """The rows at layers 0 to `layer`, from one pass: shape (layers, rows, dimensions)."""
        return self._encode(X, every_layer=True)

    def _model(self) -> Any:
        depth = int(self.layer_)
        return _load("AutoModel", str(self.name), num_hidden_layers=depth, dtype="float32")

    def _encode(self, X: Any, every_layer: bool) -> np.ndarray:
        model, tokenizer = self.fit()._model(), _load("AutoTokenizer", str(self.name))
        import torch

        width = min(WINDOW, model.config.max_position_embeddings - 4)
        windows, sizes = _windows(X, tokenizer, width)
        marked = tokenizer("a", return_special_tokens_mask=True)
        ids, special = marked["input_ids"], marked["special_tokens_mask"]
        before, after = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        n_layers = self.layer_ + 1 if every_layer else 1
        result = np.zeros((n_layers, len(sizes), model.config.hidden_size), np.float32)
        for batch in _batches(windows):
            rows = [torch.tensor([*before, *pieces, *after]) for pieces, _ in batch]
            padded = torch.nn.utils.rnn.pad_sequence(rows, True, padding_value=-1)
            mask = (padded >= 0).long()
            with torch.inference_mode():
                output = model(padded.clamp(0), attention_mask=mask, output_hidden_states=True)
            states = [*(output.hidden_states or ())[: n_layers - 1], output.last_hidden_state]
            for i, (pieces, owners) in enumerate(batch):
                places = owners - owners[0], np.arange(len(owners))
                shares = sparse.csr_array((1 / sizes[owners], places))
                for total, state in zip(result, states):
                    inner = state[i, len(before) : len(before) + len(pieces)].numpy()
                    total[owners[0] : owners[-1] + 1] += shares @ inner
        return result


def _windows(X: Any, tokenizer: Any, width: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Windows, each holding its pieces and the rows that own them; and each row's piece count."""
    if isinstance(X, Corpus):  # some tokenizers tell the start of a word by its space
        texts = [f" {plain_spelling(word)}" for words in X.sentences for word in words]
        lengths = X.lengths
    else:
        texts = list(X)
        if isinstance(X, str | pd.DataFrame) or not all(isinstance(text, str) for text in texts):
            raise InputError("An encoder reads a Corpus or documents, each of which is a string.")
        lengths = np.ones(len(texts), int)
    if not texts:
        return [], np.zeros(0, int)
    found = tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    found = [pieces or [tokenizer.unk_token_id or 0] for pieces in found]
    sizes = np.array(list(map(len, found)))
    flat = np.array([np.concatenate(found), np.repeat(np.arange(len(found)), sizes)])
    passages = np.split(flat, np.append(0, sizes.cumsum())[lengths.cumsum()], axis=1)
    cut = (np.array_split(p, -(-p.shape[1] // width), axis=1) for p in passages if p.size)
    return [window for passage in cut for window in passage], sizes


def _batches(windows: list[np.ndarray]) -> Iterator[list[np.ndarray]]:
    """Windows of like length, so that little is padding. Each tenth of the work is logged."""
    waiting = sorted(windows, key=np.size, reverse=True)
    total, done = sum(map(np.size, windows)), 0
    while waiting:
        n = max(BATCH_PIECES // waiting[0].shape[1], 1)
        batch, waiting = waiting[:n], waiting[n:]
        yield batch
        tenths, done = 10 * done // total, done + sum(map(np.size, batch))
        if 10 * done // total > tenths:
            logging.getLogger("lib").info("Encoding: %d%%", 100 * done // total)
