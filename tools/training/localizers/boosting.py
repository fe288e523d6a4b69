"""Gentle AdaBoost over LBP codes, a stage at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.locate.published.trained.boosted import BLOCKS, WINDOW, Cascade

Windows = NDArray[Any]
"""Count × planes × rows × columns of codes."""

_PLACES = np.array(
    [
        (plane, row, column)
        for plane, side in enumerate(BLOCKS)
        for row in range(3 * side // 2, WINDOW - 3 * side // 2)
        for column in range(3 * side // 2, WINDOW - 3 * side // 2)
    ],
    np.int32,
)
_NO_THRESHOLD = -(2**30)
_VOTE_SCALE = 1024
_FEATURES_TRIED = 150
_MOST_A_STAGE = 80
_LEAST_NEGATIVES = 400


def train_cascade(
    positives: Windows,
    find_negatives: Callable[[Cascade], Windows],
    rng: np.random.Generator,
    stages: int,
    hit_rate: float = 0.995,
    false_alarm_rate: float = 0.3,
) -> Cascade:
    """`find_negatives` gives windows without the object that the cascade so far still passes."""
    places: list[int] = []
    votes: list[NDArray[Any]] = []
    thresholds: list[int] = []

    def cascade() -> Cascade:
        tables = np.array(votes, np.int16).reshape(-1, 256)
        return Cascade(_PLACES[places], tables, np.array(thresholds, np.int32))

    for _ in range(stages):
        negatives = find_negatives(cascade())
        if len(negatives) < _LEAST_NEGATIVES:
            break
        windows = np.concatenate([positives, negatives])
        codes = np.ascontiguousarray(windows[:, *_PLACES.T].T)
        is_object = np.arange(len(windows)) < len(positives)
        # Each stage goes on from the sums so far, which saves features over starting afresh.
        sums = np.zeros(len(windows), np.int32)
        for place, table in zip(places, votes, strict=True):
            sums += table[codes[place]]
        for _ in range(_MOST_A_STAGE):
            place, table = _best_feature(codes, is_object, sums, rng)
            places.append(place)
            votes.append(table)
            thresholds.append(_NO_THRESHOLD)
            sums += table[codes[place]]
            threshold = int(np.quantile(sums[is_object], 1 - hit_rate))
            if np.mean(sums[~is_object] >= threshold) <= false_alarm_rate:
                break
        thresholds[-1] = threshold
        positives = positives[sums[is_object] >= threshold]
    return _pruned(cascade(), positives)


def _pruned(cascade: Cascade, positives: Windows) -> Cascade:
    """A window is dropped within a stage too, once it is worse than nearly all that passed in the end."""
    sums = np.take_along_axis(cascade.votes, positives[:, *cascade.places.T].T, 1).cumsum(0)
    floors = np.quantile(sums, 0.0005, axis=1).astype(np.int32)
    return replace(cascade, thresholds=np.maximum(cascade.thresholds, floors))


def _best_feature(
    codes: NDArray[Any], is_object: NDArray[Any], sums: NDArray[Any], rng: np.random.Generator
) -> tuple[int, NDArray[Any]]:
    """The feature whose table of votes fits the weighted labels best, by least squares."""
    weights = np.exp(np.where(is_object, -sums, sums) / _VOTE_SCALE)
    for side in (is_object, ~is_object):
        weights[side] /= weights[side].sum()
    tried = rng.choice(len(codes), _FEATURES_TRIED, replace=False)
    offsets = is_object * 256
    mass = np.array([np.bincount(codes[place] + offsets, weights, 512) for place in tried]).reshape(
        -1, 2, 256
    )
    difference = mass[:, 1] - mass[:, 0]
    tables = difference / (mass.sum(1) + 0.004)  # A code that few windows have earns only a small vote.
    best = (tables * difference).sum(1).argmax()
    return int(tried[best]), np.rint(tables[best] * _VOTE_SCALE).astype(np.int16)
