"""Data that has a name in place of a path: the embedded sample and openly licensed corpora."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sentiment.data.source import Source, open_source
from sentiment.errors import SentimentError
from sentiment.runtime.output import cache_folder
from sentiment.runtime.progress import log

SAMPLE = Path(__file__).with_name("sample.jsonl")
SAMPLE_NOTICE = (
    "No data was given, so this uses the embedded sample. It is model-written and "
    "model-labelled: its figures show that the commands work, not how good a model is."
)
_HOST = "https://raw.githubusercontent.com"
_NLTK = "nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"
_MAMS = "siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ACSA/raw"
_NLTK_TERMS = "CC BY 4.0, as distributed with NLTK"


class Corpus(NamedTuple):
    credit: str
    folder: str  # repository, commit and path
    files: Mapping[str, str]  # each with its SHA-256


CORPORA = {
    "hu_liu": Corpus(
        f"Customer reviews by Hu and Liu (2004) and Ding, Liu and Yu (2008); {_NLTK_TERMS}",
        _NLTK,
        {
            "product_reviews_1.zip": "627bfb0bb7c87586246d99b4402c3d7e4fb77ac14559d8695c283bd6850615ac",
            "product_reviews_2.zip": "272b08fe130882e5867aa7ecc69a65616099183c4ccc10374a62c271801b0bc1",
        },
    ),
    "mams": Corpus(
        "MAMS-ACSA by Jiang et al. (2019); Apache-2.0",
        _MAMS,
        {
            "train.xml": "24c6a1a9f769ec5a9a1fc9a63077001339cec65317e3e72cf053d8055ec5f1ac",
            "val.xml": "d4536b0ced8e77f53f88ff1835fcf561e0de02e41a509982f76eb9b8a375b2ed",
            "test.xml": "cc0dc3c5b711653daa9ac886c6517d3ebf8752954b73715692d7765fec4a57f5",
        },
    ),
    "polarity": Corpus(
        f"Polarity dataset v2.0 by Pang and Lee (2004); {_NLTK_TERMS}",
        _NLTK,
        {"movie_reviews.zip": "a41211ae685019137410268134db6a1a14428c89b671eb83056151a878539008"},
    ),
    "subjectivity": Corpus(
        f"Subjectivity dataset v1.0 by Pang and Lee (2004); {_NLTK_TERMS}",
        _NLTK,
        {"subjectivity.zip": "741f3371e1a4375051b874fd82fd55857b90975473c91c19a3101cbe17fc4d8c"},
    ),
}


def locate(path: str) -> Source:
    """What a data path means. A corpus's name means the corpus; "./NAME" means a local file."""
    if not path:
        log.info(SAMPLE_NOTICE)
        return Source(SAMPLE)
    return Source(fetch(path, CORPORA[path])) if path in CORPORA else open_source(path)


def fetch(name: str, corpus: Corpus) -> Path:
    """The folder that holds a corpus, which is downloaded if it is missing or altered."""
    import pooch  # slow to import, and most runs download nothing

    folder = cache_folder() / name
    address = f"{os.environ.get('SENTIMENT_DATA_MIRROR', _HOST).rstrip('/')}/{corpus.folder}"
    for file, checksum in corpus.files.items():
        try:
            target = folder / file
            pooch.retrieve(f"{address}/{file}", f"sha256:{checksum}", target.name, target.parent)
        except (OSError, ValueError) as error:
            cause = "the download has the wrong checksum" if "SHA256" in str(error) else ""
            cause = cause or getattr(error, "strerror", None) or "it cannot be reached"
            raise SentimentError(
                f"Cannot fetch the {name} data: {cause}.\nDownload {', '.join(corpus.files)} "
                f"from {address}/ into {folder}, and run this again."
            ) from None
    log.info("Data: %s.", corpus.credit)
    return folder
