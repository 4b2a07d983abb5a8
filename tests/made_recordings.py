"""Write an array as a recording."""

import csv


def save_recording(path, values, rate=50, names=None, labels=None):
    names = names or [f"c{channel}" for channel in range(values.shape[1])]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["t", *names, *(["label"] if labels else [])])
        for row, sample in enumerate(values.tolist()):
            writer.writerow([row / rate, *sample, *([labels[row]] if labels else [])])
    return path
