"""Reads a table, fits scikit-learn's TF-IDF and SVM or fastText, and scores the test rows.

python bag_of_words.py (scikit-learn | fastText) FILE
"""

import csv
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Predict = Callable[[list[str]], Any]


def with_scikit_learn(texts: list[str], labels: list[str]) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    return make_pipeline(words, LinearSVC()).fit(texts, labels).predict


def with_fasttext(texts: list[str], labels: list[str]) -> Predict:
    import fasttext

    def line(text: str) -> str:
        return re.sub(r"[\r\n]", " ", text.lower())

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{y} {line(x)}\n" for x, y in zip(texts, labels, strict=True))
        file.flush()
        model = fasttext.train_supervised(file.name, wordNgrams=2, thread=1, verbose=0)
    return lambda new: [x[0][len("__label__") :] for x in model.predict(list(map(line, new)))[0]]


def main(library: str, path: str) -> None:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    train, test = ([x for x in rows if (x["split"] == "test") == y] for y in (False, True))
    fit = with_fasttext if library == "fastText" else with_scikit_learn
    predict = fit([x["text"] for x in train], [x["label"] for x in train])
    start = time.process_time()
    answers = predict([x["text"] for x in test])
    rate = len(test) / (time.process_time() - start)
    right = sum(x["label"] == y for x, y in zip(test, answers, strict=True))
    print(json.dumps({"score": right / len(test), "rate": rate}))


if __name__ == "__main__":
    main(*sys.argv[1:])
