"""Reads a table, trains a BLSTM or an encoder on its aspects in PyTorch, and scores the test rows.

python networks.py (blstm | ENCODER) EPOCHS FILE

The sizes and batches are ours. It draws batches uniformly, and saves and plots nothing.
"""

import copy
import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from torch import nn

_CLASSES = {"negative": 0, "positive": 2}


class Blstm(nn.Module):
    rate = 3e-3

    def __init__(self, texts: list[str], outputs: int) -> None:
        super().__init__()
        counts = Counter(x for text in texts for x in re.findall(r"[\w']+", text.lower()))
        self.ids = {x: i for i, x in enumerate((x for x in counts if counts[x] > 1), 1)}
        self.words = nn.Embedding(len(self.ids) + 1, 100)
        nn.init.normal_(self.words.weight, std=0.1)
        self.lstm = nn.LSTM(100, 30, bias=False, bidirectional=True)
        self.output = nn.Linear(60, outputs)

    def tokens(self, text: str) -> Any:
        return torch.tensor(
            [self.ids.get(x, 0) for x in re.findall(r"[\w']+", text.lower())] or [0]
        )

    def forward(self, texts: list[Any]) -> Any:
        batch = nn.utils.rnn.pack_sequence(texts, enforce_sorted=False)
        _, (final, _) = self.lstm(nn.utils.rnn.PackedSequence(self.words(batch.data), *batch[1:]))
        return self.output(torch.cat([final[0], final[1]], dim=-1))


class Encoder(nn.Module):
    rate = 1e-4

    def __init__(self, name: str, outputs: int) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        self.tokenizer, self.body = (
            AutoTokenizer.from_pretrained(name),
            AutoModel.from_pretrained(name),
        )
        self.output = nn.Linear(self.body.config.hidden_size, outputs)

    def tokens(self, text: str) -> Any:
        return torch.tensor(self.tokenizer(text, truncation=True, max_length=256).input_ids)

    def forward(self, texts: list[Any]) -> Any:
        ids = nn.utils.rnn.pad_sequence(texts, batch_first=True)
        return self.output(self.body(ids, ids != 0).last_hidden_state[:, 0])


def macro_f1(model: Any, texts: list[Any], labels: Any) -> float:
    model.eval()
    with torch.no_grad():
        logits = torch.cat([model(texts[i : i + 32]) for i in range(0, len(texts), 32)])
    cells = torch.bincount(3 * labels.ravel() + logits.reshape(-1, 3).argmax(1), minlength=9)
    matrix = cells.reshape(3, 3)
    return float((2 * matrix.diag() / (matrix.sum(0) + matrix.sum(1)).clamp(min=1)).mean())


def main(name: str, epochs: str, path: str) -> None:
    torch.manual_seed(0)
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    aspects = [x for x in rows[0] if x.startswith("aspect_")]
    parts = [[x for x in rows if x["split"] == y] for y in ("train", "dev", "test")]
    outputs = 3 * len(aspects)
    model = (
        Blstm([x["text"] for x in parts[0]], outputs) if name == "blstm" else Encoder(name, outputs)
    )
    (texts, labels), dev, test = (
        (
            [model.tokens(x["text"]) for x in part],
            torch.tensor([[_CLASSES.get(x[y], 1) for y in aspects] for x in part]),
        )
        for part in parts
    )
    optimizer, best = torch.optim.Adam(model.parameters(), model.rate), (-1.0, model.state_dict())
    for _ in range(int(epochs)):
        model.train()
        for batch in torch.randperm(len(texts)).split(32):
            optimizer.zero_grad()
            logits = model([texts[i] for i in batch]).reshape(-1, 3)
            nn.functional.cross_entropy(logits, labels[batch].ravel()).backward()
            optimizer.step()
        if (score := macro_f1(model, *dev)) > best[0]:
            best = score, copy.deepcopy(model.state_dict())
    model.load_state_dict(best[1])
    print(json.dumps({"score": macro_f1(model, *test)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
