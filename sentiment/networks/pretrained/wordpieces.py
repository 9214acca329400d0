"""BERT's tokens."""

import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
from jaxtyping import Int

UNKNOWN = "[UNK]"


class WordPieces:
    """Built from the list of pieces alone: a model's own tokenizer file may pad and cut texts."""

    def __init__(self, words: Sequence[str], lowercase: bool) -> None:
        self.words, self.lowercase = list(words), lowercase
        self.ids = {word: i for i, word in enumerate(words)}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(self.ids, unk_token=UNKNOWN))
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=lowercase)
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()

    @classmethod
    def read(cls, folder: Path) -> "WordPieces":
        if (folder / "vocab.txt").is_file():
            words = (folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
        else:
            ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
            words = sorted(ids, key=ids.get)
        options = folder / "tokenizer_config.json"
        stated = json.loads(options.read_bytes()) if options.is_file() else {}
        return cls(words, stated.get("do_lower_case", "The" not in words))

    @property
    def size(self) -> int:
        return len(self.words)

    def text_ids(self, cleaned: str) -> Int[np.ndarray, " time"]:
        """At least one id, without [CLS] and [SEP]."""
        if not cleaned.isascii():
            # A word with an emoji attached would become one unknown token.
            cleaned = "".join(
                " " if unicodedata.category(x) in ("So", "Sk") else x for x in cleaned
            )
        ids = self._tokenizer.encode(cleaned, add_special_tokens=False).ids
        return np.array(ids or [self.ids[UNKNOWN]], np.int32)
