"""Finds a pretrained model's files."""

from pathlib import Path

from sentiment.errors import SentimentError
from sentiment.runtime.output import local_path
from sentiment.settings import DEFAULT_ENCODER, SUMMARY_ENCODER

CONFIG, WEIGHTS = "config.json", "model.safetensors"
_FILES = [CONFIG, WEIGHTS, "vocab.txt", "tokenizer.json", "tokenizer_config.json"]
# Of the models that the project names, so that a change on the hub changes no result.
REVISIONS = {
    DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    SUMMARY_ENCODER: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
}


def locate(name: str) -> Path:
    """A folder as it is, or a model of the hub, which is downloaded once into its usual cache."""
    folder = local_path(name)
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise SentimentError(f"There is no folder {name}. Check the path.")
        folder = _downloaded(name, REVISIONS.get(name))
    if missing := [file for file in (CONFIG, WEIGHTS) if not (folder / file).is_file()]:
        raise SentimentError(f"The model {name} has no {' and no '.join(missing)}. Choose another.")
    return folder


def _downloaded(name: str, revision: str | None) -> Path:
    import huggingface_hub  # slow to import, and a saved run needs no hub

    try:
        config, weights, *tokens = (
            isinstance(
                path := huggingface_hub.try_to_load_from_cache(name, x, revision=revision), str
            )
            and path
            for x in _FILES[:4]
        )
        if config and weights and any(tokens):  # then the network is not even asked
            return Path(config).parent
        return Path(
            huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=_FILES)
        )
    except Exception as error:  # the hub's client passes on the errors of its HTTP library
        raise SentimentError(
            f"Cannot fetch {name} from the Hugging Face hub ({type(error).__name__}). Check the "
            f"name and the network.\nOr put its {CONFIG}, {WEIGHTS} and vocab.txt in a folder, and "
            "give that folder in place of the name."
        ) from None
