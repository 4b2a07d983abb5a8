"""On a PC: write made-up recordings of a fan, for want of a real one.

healthy.csv is 30 s of normal running. In fan.csv, a blade is out of balance from 20 s to 40 s.
"""

import numpy as np

RATE, TURNS_PER_SECOND = 50, 8.3
random = np.random.default_rng(0)


def write(path: str, imbalance: np.ndarray) -> None:
    t = np.arange(len(imbalance)) / RATE
    angle = 2 * np.pi * TURNS_PER_SECOND * t
    shake = np.column_stack([0.3 * np.sin(2 * angle), np.sin(angle), 0.7 * np.cos(angle)])
    values = imbalance[:, None] * shake + random.normal([9.8, 0, 0], 0.15, shake.shape)
    np.savetxt(path, np.column_stack([t, values]), "%.3f", ",", header="t,ax,ay,az", comments="")


write("healthy.csv", np.ones(30 * RATE))
write("fan.csv", np.repeat([1, 3, 1], 20 * RATE))
