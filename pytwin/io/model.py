"""Models on disk: a dataclass tree as model.json and arrays.npz, versioned and without pickle."""

import dataclasses
import importlib
import json
import types
import typing
import zipfile
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.hmm.language import WordSpan
from pytwin.hmm.topology import Topology
from pytwin.video.lips import Lips

FORMAT_VERSION = 1

# A file chooses among these classes only; it cannot name code to run.
_MODEL_MODULES = {"AdaptiveModel": "pytwin.adaptive.model", "PaperModel": "pytwin.paper.model"}

Stored = TypeVar("Stored")


class Model(Protocol):
    """What both systems offer. An `excerpt` may hold several sentences and cut them off."""

    @property
    def framing(self) -> Framing: ...

    @property
    def topology(self) -> Topology: ...

    @property
    def state_spectra(self) -> Floats: ...

    def enhance(self, audio: Floats, lips: Lips | None, excerpt: bool = False) -> Floats: ...

    def recognize(
        self, audio: Floats, lips: Lips | None, excerpt: bool = False
    ) -> list[WordSpan]: ...


def save(value: object, directory: Path) -> None:
    """Store a dataclass of dataclasses, arrays, tuples, lists, str-keyed dicts and scalars."""
    arrays: dict[str, Any] = {}
    content = _encode(value, "", arrays)
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"training left non-finite values in {name}; no model was saved")
    document = {"format": FORMAT_VERSION, "kind": type(value).__name__, "content": content}
    directory.mkdir(parents=True, exist_ok=True)
    np.savez(directory / "arrays.npz", **arrays)
    (directory / "model.json").write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


def load(kind: type[Stored], directory: Path) -> Stored:
    """Read what `save` stored."""
    document = _read_document(directory)
    if document["kind"] != kind.__name__:
        raise InputError(f"{directory} holds a {document['kind']}, not a {kind.__name__}")
    try:
        with np.load(directory / "arrays.npz", allow_pickle=False) as arrays:
            return typing.cast(Stored, _decode(kind, document["content"], arrays))
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{directory}: the model is damaged ({error})") from error


def load_model(directory: Path) -> Model:
    """A speaker's model, of whichever system."""
    kind = _read_document(directory)["kind"]
    if kind not in _MODEL_MODULES:
        raise InputError(f"{directory} holds a {kind}, not a complete model")
    return typing.cast(
        Model, load(getattr(importlib.import_module(_MODEL_MODULES[kind]), kind), directory)
    )


def _read_document(directory: Path) -> dict[str, Any]:
    path = directory / "model.json"
    if not path.is_file():
        raise InputError(
            f"{directory} is not a model: it has no model.json (try exp/model/SPEAKER)"
        )
    try:
        document: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        version, _ = document["format"], document["kind"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the model is damaged ({error})") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format {version}; this pytwin reads format {FORMAT_VERSION}")
    return document


def _encode(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name.lstrip(".")] = value
        return {"$array": name.lstrip(".")}
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: _encode(item, f"{name}.{key}", arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_encode(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _decode(kind: Any, value: Any, arrays: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (types.UnionType, typing.Union):  # only `X | None` is stored
        return _decode(arguments[0], value, arrays)
    if dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        fields = {key: _decode(hints[key], item, arrays) for key, item in value.items()}
        return typing.cast(Any, kind)(**fields)
    if origin is dict:
        return {key: _decode(arguments[1], item, arrays) for key, item in value.items()}
    if origin in (tuple, list):
        uniform = origin is list or arguments[-1] is Ellipsis
        kinds = arguments[:1] * len(value) if uniform else arguments
        return origin(_decode(k, item, arrays) for k, item in zip(kinds, value, strict=True))
    return arrays[value["$array"]] if isinstance(value, dict) else value
