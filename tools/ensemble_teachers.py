"""The learner of `modecast merge` beside Miyoshi and Okada's theory. Prints both curves."""

import numpy as np

from modecast_host.models.student import learn

TRUTH_OVERLAP = 0.7
TEACHER_NOISE = 0.1
STUDENT_NOISE = 0.2


def closed_form(step: float, teachers: int, overlap: float, times: np.ndarray) -> np.ndarray:
    """The generalisation error after `times` × size examples, from a random student of length 1."""
    mean_overlap = (1 + (teachers - 1) * overlap) / teachers
    noise = 1 + TEACHER_NOISE + STUDENT_NOISE
    final = (2 * (1 - step) * mean_overlap + step * noise) / (2 - step)
    squared_length = (
        final
        - 2 * mean_overlap * np.exp(-step * times)
        + (1 - final + 2 * mean_overlap) * np.exp(-step * (2 - step) * times)
    )
    toward_truth = TRUTH_OVERLAP * (1 - np.exp(-step * times))
    return (squared_length - 2 * toward_truth + 1 + STUDENT_NOISE) / 2


def simulated(
    step: float, teachers: int, overlap: float, times: np.ndarray, size: int = 1000, trials: int = 8
) -> np.ndarray:
    """The same error, measured on the product's learner; `times` are whole numbers."""
    random = np.random.default_rng(0)
    errors = np.zeros(times[-1] + 1)
    for _ in range(trials):
        axes = np.linalg.qr(random.normal(size=(size, teachers + 3)))[0].T * size**0.5
        truth, student, common, *own = axes.copy()
        shared = TRUTH_OVERLAP * truth + max(0, overlap - TRUTH_OVERLAP**2) ** 0.5 * common
        ensemble = shared + (1 - overlap) ** 0.5 * np.array(own)
        for time in range(len(errors)):
            errors[time] += (np.mean((truth - student) ** 2) + STUDENT_NOISE) / 2 / trials
            inputs = random.normal(size=(size, size)) / size**0.5
            in_turn = ensemble[(time * size + np.arange(size)) % teachers]
            # Both outputs' noises enter the student's error as one.
            noise = random.normal(size=size) * (TEACHER_NOISE + STUDENT_NOISE) ** 0.5
            learn(student, zip(inputs, (inputs * in_turn).sum(axis=1) + noise, strict=True), step)
    return errors[times]


def main() -> None:
    times = np.arange(21)
    gap = simulated(0.3, 3, 0.49, times) / closed_form(0.3, 3, 0.49, times) - 1
    print(f"step 0.3, 3 teachers: at most {abs(gap).max():.1%} from the closed form")
    print("settled error, measured (theory), for 1, 3 and 10 teachers")
    for step in (0.3, 1.0, 1.5):
        cells = [
            f"{simulated(step, count, 0.49, times[15:], trials=2).mean():.3f} "
            f"({closed_form(step, count, 0.49, times[15:]).mean():.3f})"
            for count in (1, 3, 10)
        ]
        print(f"step {step}:", "  ".join(cells))


if __name__ == "__main__":
    main()
