"""What the commands share: flags that answer at once, notices, and errors without tracebacks."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from absl import flags

from experiments import interrupts
from sentiment.errors import SentimentError
from sentiment.runtime import devices
from sentiment.runtime.progress import log
from sentiment.settings import Data

_PIPE_CLOSED = 141


def define_reading_flags(own: flags.FlagValues) -> None:
    """The flags that say how to read a file of reviews."""
    texts = {
        "columns": 'Which columns to read, as in "text=Body,stars=Score". Usual names need none.',
        "scale": 'The rating scale if it is not 1 to 5: "10" for out of 10, or "0-4".',
        "aspect_table": "For Hu and Liu's format: a CSV file that maps terms onto aspects.",
    }
    for name, text in texts.items():
        flags.DEFINE_string(name, "", text, flag_values=own)


def reading(own: flags.FlagValues) -> dict[str, Any]:
    return {name: own[name].value for name in ("columns", "scale", "aspect_table")}


def data_settings(own: flags.FlagValues) -> Data:
    return Data(own.data or "", **reading(own))


def parse(own: flags.FlagValues, arguments: Sequence[str], required: Sequence[str] = ()) -> None:
    try:
        extra = own(["", *arguments])[1:]
    except flags.Error as error:
        raise SentimentError(f"{str(error).rstrip('.')}\nSee --help for the flags.") from None
    if extra:
        raise SentimentError(
            f"Unexpected argument {extra[0]!r}. Write --flag=value, with quotation marks around "
            "a value that has spaces."
        )
    if "columns" in own and own["columns"].present > 1:  # only the last would count
        raise SentimentError('Give --columns once, as in --columns="text=Body,stars=Score".')
    for name in required:
        if not own[name].value:
            raise SentimentError(f"--{name} is needed. {own[name].help}")


def join_other_hosts() -> None:
    """For the commands that can run as several processes. Only the first one then speaks."""
    if devices.has_other_hosts():
        from sentiment.runtime import hosts

        # The CPU's library for collectives prints its connections among our results.
        results = os.dup(sys.stdout.fileno())
        _discard_stdout()
        hosts.join()
        if hosts.is_first():
            sys.stdout = os.fdopen(results, "w", buffering=1, errors="backslashreplace")
        else:
            log.setLevel(logging.WARNING)


def run(main: Callable[[list[str]], None], own: flags.FlagValues, usage: str | None) -> NoReturn:
    """Run a command. `main` imports JAX only after it has parsed its arguments."""
    arguments = sys.argv[1:]
    if {"-h", "-help", "--help", "--helpshort", "--helpfull"} & set(arguments):
        print(_help(own, usage))
        sys.exit(0)
    gc.set_threshold(100_000)  # imports and reviews make many objects, and hardly any garbage
    devices.use_every_core()
    devices.keep_compiled_code()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    _send_notices_to_stderr()
    with interrupts.ending_quietly():
        try:
            main(arguments)
            sys.stdout.flush()
        except SentimentError as error:
            sys.exit(f"Error: {error}")
        except BrokenPipeError:  # as after `| head`
            _discard_stdout()
            sys.exit(_PIPE_CLOSED)
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            sys.exit(f"Error: {error.strerror or error}{place}.")
    gc.freeze()  # or the interpreter would go through all objects again as it ends
    sys.exit(0)


def _discard_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _help(own: flags.FlagValues, usage: str | None) -> str:
    lines = [f"{usage}\nFlags:"]
    for flag in (own[name] for name in own):
        default = f" Default: {flag.default_unparsed}." if flag.default else ""
        lines += [f"  --{flag.name}", flags.text_wrap(flag.help + default, 96, " " * 6)]
    return "\n".join(lines)


def _send_notices_to_stderr() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    # Orbax logs, with tracebacks, the failures that it then raises and that we explain.
    for name in ("absl", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
