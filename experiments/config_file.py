"""The --config flag: a config file, or a shipped config's name, with its overrides."""

import difflib
import re
import runpy
from collections.abc import Sequence
from pathlib import Path

from absl import flags
from ml_collections import ConfigDict, config_flags

from experiments import cli
from sentiment import settings
from sentiment.errors import SentimentError

# By place and not by import, since a user's own `configs` package would shadow ours.
_SHIPPED = Path(__file__).parents[1] / "configs"


def shipped_names() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("[!_]*.py"))


def define_flags(own: flags.FlagValues) -> None:
    flags.DEFINE_string("config", None, f"A config file. {_choices()}", own)
    flags.DEFINE_string("data", "", "The reviews; short for --config.data.path.", own)
    cli.define_reading_flags(own)


def parse(own: flags.FlagValues, arguments: Sequence[str]) -> tuple[str, settings.Settings]:
    """Parse all flags. Returns the config's name, and its checked settings."""
    name, others = _take_config(arguments)
    path = _locate(name)
    # ml_collections wants overrides after the file, wherever the user wrote them.
    ordered = [f"--config={path}", *others]
    _check_overrides(others, _settings_in(path))
    delattr(own, "config")  # it was defined only for --help
    config = config_flags.DEFINE_config_file("config", flag_values=own, sys_argv=["", *ordered])
    try:
        cli.parse(own, ordered)
    except (TypeError, SyntaxError) as error:
        raise SentimentError(f"Cannot apply the --config overrides: {error}") from None
    values = config.value.to_dict()
    short = {"path": own.data, **cli.reading(own)}
    values["data"] = {**values.get("data", {}), **{x: y for x, y in short.items() if y}}
    return path.stem, settings.from_dict(values)


def _settings_in(path: Path) -> dict[str, object]:
    """A first look at the file, since ml_collections reports mistakes with a traceback."""
    try:
        config = runpy.run_path(str(path))["get_config"]()
    except Exception as error:  # the file is the user's own code
        reason = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise SentimentError(f"Cannot call get_config() in {path}. {reason}") from None
    if not isinstance(config, ConfigDict):
        raise SentimentError(f"In {path}, get_config() must return an ml_collections.ConfigDict.")
    return settings.flattened(config.to_dict())


def _take_config(arguments: Sequence[str]) -> tuple[str, list[str]]:
    name, others, remaining = "", [], iter(arguments)
    for argument in remaining:
        flag, equals, value = argument.partition("=")
        if flag in ("--config", "-config"):
            name = value if equals else next(remaining, "")
        else:
            others.append(argument)
    if not name:
        raise SentimentError(f"--config is needed, as in --config=configs/blstm.py. {_choices()}")
    return name, others


def _locate(name: str) -> Path:
    path = Path(name)
    if path.is_file():
        return path
    if str(path.parent) in (".", "configs") and path.stem in shipped_names():
        return _SHIPPED / f"{path.stem}.py"
    raise SentimentError(f"There is no config file {name}. {_choices()}")


def _choices() -> str:
    return f"The shipped configs are {', '.join(shipped_names())}."


def _check_overrides(arguments: Sequence[str], known: dict[str, object]) -> None:
    for argument in arguments:
        if (match := re.match(r"--?(?:no)?config\.([^=]*)", argument)) and match[1] not in known:
            ends_alike = [name for name in known if name.endswith(f".{match[1]}")]
            close = ends_alike or difflib.get_close_matches(match[1], known, n=1)
            hint = f"Did you mean --config.{close[0]}?" if close else f"It has {', '.join(known)}."
            raise SentimentError(f"This config has no setting {match[1]}. {hint}")
