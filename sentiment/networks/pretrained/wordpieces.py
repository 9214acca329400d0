"""A pretrained model's tokens."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from jaxtyping import Bool, Int

_UNKNOWN, _FIRST, _LAST = ("[UNK]", "<unk>"), ("[CLS]", "<s>"), ("[SEP]", "</s>")


class WordPieces:
    """BERT's WordPiece, or any other kind that `rules`, a tokenizer.json, describes."""

    def __init__(
        self, words: Sequence[str], lowercase: bool, rules: Mapping[str, Any] | None = None
    ) -> None:
        self.words, self.lowercase, self.rules = list(words), lowercase, rules
        self.ids = {word: i for i, word in enumerate(words)}
        self._unknown = self._id_of(_UNKNOWN)
        if rules:  # a model's own file may pad and cut texts
            whole = {**rules, "padding": None, "truncation": None}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(whole))
        else:
            pieces = tokenizers.models.WordPiece(self.ids, unk_token=self.words[self._unknown])
            tokenizer = tokenizers.Tokenizer(pieces)
            tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=lowercase)
            tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()

    @classmethod
    def read(cls, folder: Path) -> "WordPieces":
        if (folder / "vocab.txt").is_file():
            words = (folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
        else:
            rules = json.loads((folder / "tokenizer.json").read_bytes())
            if isinstance(ids := rules["model"]["vocab"], list):  # Unigram's, each with a score
                added = sorted((x["id"], x["content"]) for x in rules["added_tokens"])
                return cls(
                    [x for x, _ in ids] + [x for i, x in added if i >= len(ids)], False, rules
                )
            words = sorted(ids, key=ids.get)
            if "merges" in rules["model"]:
                return cls(words, False, rules)
        options = folder / "tokenizer_config.json"
        stated = json.loads(options.read_bytes()) if options.is_file() else {}
        return cls(words, stated.get("do_lower_case", "The" not in words))

    @property
    def marks(self) -> tuple[int, int]:
        """The ids that go before and after a text."""
        return self._id_of(_FIRST), self._id_of(_LAST)

    def _id_of(self, spellings: Sequence[str]) -> int:
        return self.ids[next(filter(self.ids.__contains__, spellings), spellings[0])]

    def are_words(self, ids: Int[np.ndarray, " n"]) -> Bool[np.ndarray, " n"]:
        """Not unknown, and not punctuation."""
        is_word = {x: any(map(str.isalnum, self.words[x])) for x in np.unique(ids).tolist()}
        return np.array(list(map(is_word.get, ids.tolist()))) & (ids != self._unknown)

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
        return np.array(ids or [self._unknown], np.int32)
