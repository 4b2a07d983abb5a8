"""Ensemble-teacher learning (Miyoshi and Okada, 2006): a linear student of several teachers."""

from collections.abc import Iterable

import numpy as np

from ..errors import ModecastError


def check_step(step: float) -> None:
    if not 0 < step < 2:
        raise ModecastError(f"a step of {step:g} diverges: it must lie between 0 and 2")


def learn(
    weights: np.ndarray, examples: Iterable[tuple[np.ndarray, np.ndarray]], step: float
) -> None:
    """Normalised LMS, in place, over pairs of an input and a teacher's output for it."""
    check_step(step)
    for inputs, output in examples:
        error = output - inputs @ weights
        weights += np.multiply.outer(inputs * (step / (inputs @ inputs)), error)


def student_of(teachers: list[np.ndarray], moments: list[np.ndarray], step: float) -> np.ndarray:
    """A filter that has learnt from the teachers in turn, without any true signal.

    Each teacher is asked about random inputs with its own second `moments`, so it has most say
    in the directions that it has seen. Some white noise lets every direction converge.
    """
    size, random = len(teachers[0]), np.random.default_rng(0)
    # The slowest direction settles within about 4 × size / step examples.
    rounds = min(round(30 * size / (step * (2 - step))), 200_000) // len(teachers) + 1
    inputs = []
    for gram in moments:
        energies, directions = np.linalg.eigh(gram / max(np.trace(gram) / size, 1e-9))
        spread = directions * np.sqrt(np.maximum(energies, 0) + 1 / 3)
        inputs.append(random.normal(size=(rounds, size)) @ spread.T)
    outputs = [asked @ teacher for asked, teacher in zip(inputs, teachers, strict=True)]
    in_turn = (
        (asked[index], said[index])
        for index in range(rounds)
        for asked, said in zip(inputs, outputs, strict=True)
    )
    weights = np.zeros(teachers[0].shape)
    learn(weights, in_turn, step)
    return weights
