"""What makes two runs the same run: their settings and their data. Each checkpoint holds both."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentiment import settings
from sentiment.models import families

Identity = Mapping[str, Any]

# How a file is found and read. What comes of that is in the data's fingerprint.
_NOT_COMPARED = {"data.path", "data.columns", "data.scale", "data.aspect_table"}
_FILES = ("data.path", "data.aspect_table", "subjectivity.path")
_MODELS = ("model.name", "model.word_vectors")


def of(run: settings.Settings, fingerprint: str) -> Identity:
    return json.loads(json.dumps({"settings": _without_folders(run), "data": fingerprint}))


def _without_folders(run: settings.Settings) -> dict[str, Any]:
    """A model may be shared, and its owner's folders are no part of it."""
    values = settings.to_dict(run)
    for name, path in settings.flattened(values).items():
        section, _, key = name.partition(".")
        if name in _FILES:
            values[section][key] = Path(path).name
        elif name in _MODELS and path and (path[0] in "/.~" or Path(path).is_dir()):
            # The digest tells apart two folders of one name.
            values[section][key] = f"folder {hashlib.sha256(path.encode()).hexdigest()[:8]}"
    return values


def epochs(identity: Identity) -> int:
    return identity["settings"]["train"]["epochs"]


def conflict(stored: Identity, wanted: Identity) -> str:
    """Why the wanted run cannot go on from the stored one, or nothing if it can."""
    runs = [settings.from_dict(x["settings"]) for x in (stored, wanted)]
    old, new = (settings.flattened(_without_folders(x)) for x in runs)
    changed = [x for x in new if x not in _NOT_COMPARED and old.get(x) != new[x]]
    if stored.get("is_superseded") and "family" not in changed:
        changed = []  # nothing of its state is used
    if changed == ["train.epochs"] and epochs(stored) < epochs(wanted):
        if not families.can_take_more_epochs(runs[0]):
            return f"{epochs(stored)} epochs, whose schedule or averaging depends on their number"
    elif changed:
        shown = changed[:1] if "family" in changed else changed[:3]
        return f"other settings: {'; '.join(f'{x} is {old[x]!r}, not {new[x]!r}' for x in shown)}"
    if stored["data"] != wanted["data"]:
        return f"other data: {old['data.path'] or 'the embedded sample'}, as it was read then"
    return ""
