"""Models and settings that pass their outer checks, but hold what no modecast would write."""

import json
import math
import random
import struct
from binascii import crc32
from contextlib import suppress
from functools import cache

import numpy as np
import pytest

from modecast import Forecaster, model
from modecast_host.errors import ModecastError
from modecast_host.models.files import ModelFile
from modecast_host.models.merging import merge_models
from modecast_host.settings import checked_plan, forecaster_options
from support import ROOT, exercises, fit, replay

SAMPLES = ROOT / "tests" / "samples"
ODD_VALUES = [
    *(None, True, False, "", "x", "7", "\ud800", "a\n\x1b[2J", "x" * 300, [], [1], [[]], {}, [{}]),
    *(0, -1, 1, 2, 25, 255, 256, 10**6, 2**24 - 2, 2**63, 10**400),
    *(0.0, 0.5, 25.0, 1e-320, 1e-30, 1e-6, 999_999.0, 1e99, math.inf, math.nan),
]
ODD_FLOATS = [0.0, -1.0, 1.0, 1e-44, 1e-20, 1e9, -1e9, 1e19, 9e29, -9e29]
MOTION = exercises(1200, 1520)


@cache
def sound_models():
    named = fit(exercises(0, 3000), np.repeat(["one", "two"], 1500))
    return [named.data, *(path.read_bytes() for path in sorted(SAMPLES.glob("*.mcm")))]


def taken_apart(data):
    version, size = struct.unpack_from("<HI", data, 8)
    floats = np.frombuffer(data[18 + size : -4], "<f4").copy()
    return version, json.loads(data[18 : 18 + size]), floats


def put_together(version, text, floats):
    body = struct.pack("<8sHII", b"MODECAST", version, len(text), len(floats)) + text
    body += floats.astype("<f4").tobytes()
    return body + struct.pack("<I", crc32(body))


def spoil(document, chance):
    """Changes, removes or repeats one value, at any depth."""
    holder = document
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.8):
            break
        holder = holder[key]
    if (how := chance.random()) < 0.1:
        del holder[key]
    elif how < 0.2 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[key] = chance.choice(ODD_VALUES)


def forged_model(seed):
    chance = random.Random(seed)
    version, header, floats = taken_apart(chance.choice(sound_models()))
    if chance.random() < 0.6:
        spoil(header, chance)
        # With as many floats as it now calls for, so that its size does not give it away.
        with suppress(Exception):
            floats = np.resize(floats, min(model._float_count(header), 200_000))
    elif len(floats):
        start = chance.choice([0, chance.randrange(len(floats)), len(floats) - 99])
        stretch = floats[start : start + chance.choice([1, 12, 99, 9999])]
        odd = chance.choice(ODD_FLOATS)
        stretch[:] = odd if chance.random() < 0.5 else (stretch * np.float64(odd)).clip(-9e29, 9e29)
    return put_together(version, json.dumps(header).encode(), floats)


def accepted(data):
    """The model and the settings of a forecaster that takes it; None if it is refused."""
    with suppress(ModecastError):
        file = ModelFile.parse("forged", data)
        file.rehearse()
        channels = file.header["channels"]
        settings = {"channels": len(channels) or 6, "horizon": 25, "rate": 50}
        checked_plan(settings)
        file.load_into(Forecaster(**settings), channels)
        return file, np.resize(MOTION.T, (settings["channels"], len(MOTION))).T.copy()


def assert_harmless(seed, runtime="numpy"):
    """True if the model was accepted."""
    if not (found := accepted(forged_model(seed))):
        return False
    file, motion = found
    said = replay(motion, runtime=runtime, model=file.data)
    assert np.abs(said.forecast).max() < 1e4 and np.isfinite(said.spread).all()
    assert ((said.novelty >= 0) & (said.novelty <= 1)).all()
    with suppress(ModecastError):
        json.dumps(file.summary(), allow_nan=False, ensure_ascii=False).encode()
        merge_models([file, file], 0.02, None)
    return True


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_forged_model_is_refused_or_harmless():
    assert 5 < sum(map(assert_harmless, range(60))) < 55


@pytest.mark.parametrize(
    "fault",
    [
        "nesting",
        "a control code",
        "half a letter",
        "variances below 0",
        "huge weights",
        "a huge response",
    ],
)
def test_what_fuzzing_found_is_refused_in_a_line(fault, tmp_path):
    version, header, floats = taken_apart(sound_models()[-(fault == "huge weights")])
    if name := {"a control code": "\x1b[2J", "half a letter": "\ud800"}.get(fault):
        header["regimes"][0]["name"] = name
    elif fault == "variances below 0":
        floats[6:12] = -1e9
    elif fault == "huge weights":
        floats[-99:-87] = 1e19
    elif fault == "a huge response":
        floats[-20:] = 9e29
    text = b"[" * 8000 if fault == "nesting" else json.dumps(header).encode()
    (tmp_path / "forged").write_bytes(put_together(version, text, floats))
    with pytest.raises(ModecastError, match="forged: the model is damaged"):
        ModelFile.read(tmp_path / "forged")


def assert_settings_are_sound(seed, path):
    chance, document = random.Random(seed), json.loads((SAMPLES / "settings_v1.json").read_bytes())
    spoil(document, chance)
    text = bytearray(json.dumps(document).encode())
    if chance.random() < 0.3:
        place = chance.randrange(len(text))
        text[place : place + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
    path.write_bytes(text)
    try:
        options = forecaster_options(path)
        checked_plan({"channels": 3, "horizon": 25, "rate": 50} | options)
    except ModecastError as error:
        assert str(error).isprintable() and len(str(error)) < len(str(path)) + 200
        return False
    assert np.isfinite(Forecaster(3, 25, 50, **options).update([1, 2, 3])).all()
    return True


def test_forged_settings_are_refused_in_a_line_or_harmless(tmp_path):
    assert 30 < sum(assert_settings_are_sound(seed, tmp_path / "s") for seed in range(300)) < 270
