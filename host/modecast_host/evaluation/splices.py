"""Trials of novelty: one motion of a labelled recording is kept unseen, and then spliced in."""

import numpy as np

from .agreement import stretches_of

LAYOUTS = ("inside a motion", "among cuts")

# In seconds. Labels are loose at their ends, so those are trimmed.
_TRIM = 2
_LESSON = 30
_WHOLE = 20
_CUT = 5


def motions_of(values: np.ndarray, labels: np.ndarray, rate: float) -> list[np.ndarray]:
    """The longest stretch of each label."""
    longest: dict[str, np.ndarray] = {}
    trim = round(_TRIM * rate)
    for start, stop in stretches_of(labels):
        stretch = values[start + trim : max(0, stop - trim)]
        if len(stretch) > len(longest.get(labels[start], ())):
            longest[labels[start]] = stretch
    return list(longest.values())


def spliced(
    motions: list[np.ndarray], unseen: int, seconds: float, rate: float, layout: str
) -> tuple[np.ndarray, np.ndarray]:
    """A stream, and for each row of its scored end whether that is of the unseen motion.

    The first halves of the other motions teach them, and are not scored. Their second halves
    follow: whole, with the splice inside one of them, or in short pieces that take turns.
    """
    known = [np.array_split(each, 2) for index, each in enumerate(motions) if index != unseen]
    lessons = [first[: round(_LESSON * rate)] for first, _ in known]
    later = [second[: round(_WHOLE * rate)] for _, second in known]
    if layout == LAYOUTS[0]:
        host = unseen % len(later)
        pieces = [*later[:host], *np.array_split(later[host], 2), *later[host + 1 :]]
        place = host + 1
    else:
        cut = round(_CUT * rate)
        pieces = [each[start : start + cut] for start in (0, cut, 2 * cut) for each in later]
        place = len(later) + unseen % len(later)
    splice = motions[unseen][: round(seconds * rate)]
    start = sum(map(len, pieces[:place]))
    pieces.insert(place, splice)
    is_new = np.zeros(sum(map(len, pieces)), bool)
    is_new[start : start + len(splice)] = True
    return np.concatenate(lessons + pieces), is_new


def area_under_curve(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """Of the ROC curve: how often a positive outscores a negative, with ties counting half."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    ranks = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(ranks.mean() / (2 * len(negatives)))
