"""Words, pairs of words and tags, hashed so that a model holds no vocabulary."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

BUCKETS = 2**17
MOST_WORDS = 400
TOKEN = re.compile(r"\w+|[?!]")

_hasher = FeatureHasher(BUCKETS, input_type="string", alternate_sign=False, dtype=np.float32)


def terms(title: str, text: str, tags: Sequence[str]) -> list[str]:
    heading, words = TOKEN.findall(title.lower()), TOKEN.findall(text.lower())[:MOST_WORDS]
    pairs = map(" ".join, pairwise(["^", *heading, "^", *words]))
    return [*heading, *words, *pairs, *(f"title:{word}" for word in heading), *(f"tag:{tag}" for tag in tags)]


def bag_of_words(documents: Iterable[list[str]]) -> sparse.csr_matrix:
    counts = _hasher.transform(documents).tocsr()
    counts.data = 1 + np.log(counts.data)
    return counts
