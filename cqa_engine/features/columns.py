"""Features are named columns of numbers, in which NaN means unknown."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cqa_engine.timelines import Floats

Columns = dict[str, Floats]


def columns_of(names: Sequence[str], rows: ArrayLike) -> Columns:
    return dict(zip(names, np.asarray(rows, float).reshape(-1, len(names)).T, strict=True))


def ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def signed_log(values: Floats) -> Floats:
    return np.sign(values) * np.log1p(np.abs(values))
