"""On a PC: send forecasts over a link that takes 100 ms, so that what arrives is about now."""

import sys
from collections import deque

import numpy as np

from modecast import Forecaster
from modecast_host import read

LATENCY = 0.1

motion = read(sys.argv[1])
delay = round(LATENCY * motion.rate)
forecaster = Forecaster(len(motion.channels), horizon=delay, rate=motion.rate)
link, errors = deque(), []
for sample in motion.values:
    link.append((sample, forecaster.update(sample)))
    if len(link) > delay:
        errors.append(np.array(link.popleft()) - sample)

stale, ahead = np.sqrt(np.nanmean((errors / np.nanstd(motion.values, axis=0)) ** 2, axis=(0, 2)))
print(f"The receiver's error in standard deviations, {delay} samples late:")
print(f"{stale:.2f} if samples are sent, and {ahead:.2f} if forecasts are")
