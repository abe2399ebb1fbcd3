"""A model as one file: a zip of JSON and plain arrays. Nothing in it is code, and it outlives library upgrades."""

import dataclasses
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from cqa_engine.errors import ModelError
from cqa_engine.features.reading import FEATURES_VERSION
from cqa_engine.models.card import Card
from cqa_engine.models.model import Model

FORMAT_VERSION = 1
MOST_UNPACKED_BYTES = 500_000_000


def pack(model: Model, compression: int = zipfile.ZIP_STORED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: str | bytes) -> str:
            archive.writestr(zipfile.ZipInfo(name), content, compression)
            return name

        def as_json(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                array = io.BytesIO()
                np.save(array, value, allow_pickle=False)
                return add(f"arrays/{len(archive.filelist)}.npy", array.getvalue())
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

        parts = as_json(model)
        head = {"format": FORMAT_VERSION, "features_version": FEATURES_VERSION, "card": parts.pop("card")}
        add("card.json", json.dumps(head, default=as_json, indent=1))
        add("model.json", json.dumps(parts, default=as_json))
    return buffer.getvalue()


def unpack(path: Path) -> Model:
    with _opened(path) as (archive, card):
        return _built(Model, json.loads(archive.read("model.json")) | {"card": card}, archive)


def read_card(path: Path) -> Card:
    with _opened(path) as (archive, card):
        return _built(Card, card, archive)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Any]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > MOST_UNPACKED_BYTES:
                raise ModelError(f"The model {path.name} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB.")
            head = json.loads(archive.read("card.json"))
            if head["format"] > FORMAT_VERSION:
                raise ModelError(
                    f"The model {path.name} is in a newer format ({head['format']}): upgrade cqa-assistant."
                )
            if head["features_version"] != FEATURES_VERSION:
                raise ModelError(f"The model {path.name} was trained on other features: run `cqa retrain`.")
            yield archive, head["card"]
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
    ) as error:
        raise ModelError(f"The model {path.name} is damaged ({error}).") from error


_hints = cache(get_type_hints)


def _built(kind: Any, value: Any, archive: zipfile.ZipFile) -> Any:
    """The value of a declared type. Only the types that Model declares are ever built."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else _built(arguments[0], value, archive)
    if origin is np.ndarray:
        return np.load(io.BytesIO(archive.read(value)), allow_pickle=False)
    if origin is dict:
        return {key: _built(arguments[1], item, archive) for key, item in value.items()}
    if origin is list:
        return list(value) if arguments[0] in (str, float) else [_built(arguments[0], item, archive) for item in value]
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return kind(
            **{name: _built(hint, value[name], archive) for name, hint in _hints(kind).items() if name in value}
        )
    return (origin or kind)(value)
