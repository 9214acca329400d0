"""A run's learning curves: as a table, as a picture, and as TensorBoard scalars."""

import importlib
import io
import tempfile
import threading
from pathlib import Path

from sentiment.learners.base import Figures
from sentiment.runtime import tables

History = list[Figures]  # a row for each epoch, with its number under "epoch"

TABLE, PICTURE = "history.csv", "history.png"
EVENTS = "tensorboard/events.out.tfevents.0"


def warm_up() -> None:
    """Import the writers' slow libraries in the background, while the first step compiles."""

    def load() -> None:
        for name in ("tensorboardX", "sentiment.runtime.plots", "matplotlib.backends.backend_agg"):
            importlib.import_module(name)

    threading.Thread(target=load).start()


def as_table(history: History) -> bytes:
    text = io.StringIO()
    tables.write_rows(text, history)
    return text.getvalue().encode()


def as_events(history: History) -> bytes:
    """A longer history only appends to these bytes, so TensorBoard can follow a live run."""
    # These are slow to import, and only training needs them.
    from tensorboardX.proto.event_pb2 import Event
    from tensorboardX.record_writer import RecordWriter
    from tensorboardX.summary import scalar

    with tempfile.TemporaryDirectory() as folder:
        writer = RecordWriter(path := f"{folder}/events")
        writer.write(Event(file_version="brain.Event:2").SerializeToString())
        for row in history:
            for name in _names(history):
                event = Event(step=int(row["epoch"]), summary=scalar(name, row[name]))
                writer.write(event.SerializeToString())
        writer.close()
        return Path(path).read_bytes()


def as_picture(history: History) -> bytes:
    """A panel for each figure. A dev figure shares that of its training twin."""
    from sentiment.runtime import plots

    names, epochs = _names(history), [row["epoch"] for row in history]
    titles = [x for x in names if x == x.removeprefix("dev_") or x[len("dev_") :] not in names]
    with plots.style():
        figure, row = plots.panels(len(titles), 3.8 * len(titles), 2.8)
        for axes, title in zip(row, titles, strict=True):
            own = [x for x in (title, f"dev_{title}") if x in names]
            for name, label in zip(own, ("training", "dev"), strict=False):
                axes.plot(epochs, [x[name] for x in history], marker=".", label=label)
            axes.set(title=title.replace("_", " ").capitalize(), xlabel="Epoch")
            axes.locator_params("x", integer=True, min_n_ticks=1)
            if len(own) > 1:
                axes.legend()
        figure.savefig(picture := io.BytesIO(), format="png", dpi=120)
    return picture.getvalue()


def _names(history: History) -> list[str]:
    return [name for name in history[0] if name != "epoch"]
