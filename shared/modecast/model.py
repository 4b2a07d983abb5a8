"""Save what a forecaster has learnt, and start another from it. docs/formats.md has the format.

Files are streamed, so that a board never holds a second copy of a model. Every function that
refuses one raises ValueError with the reason.
"""

import json
import struct
from binascii import crc32

from .arrays import Array, const, floats, np, store, zeros
from .forecaster import Forecaster
from .guide import Guide
from .parts import Parts
from .plan import Plan, gaussian_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, BinaryIO

    Header = dict[str, Any]

# Only a model with a network needs version 2, so the rest are still written as version 1.
FORMAT_VERSION = 2
MAX_NAME_BYTES = 64
RATE_TOLERANCE = 0.05
_MAGIC = b"MODECAST"
_PREFIX = "<8sHII"
_PREFIX_BYTES = const(18)
_MAX_HEADER_BYTES = const(8192)
_MAX_FLOATS = const(100_000)
_HORIZON_TOLERANCE = const(0.1)
_FLOATS_PER_READ = const(64)
_REGIME_COUNTS = ("id", "windows", "fits", "responses")


def save(forecaster: Forecaster, file: "BinaryIO", channel_names: "Sequence[str]") -> None:
    parts, plan = forecaster.parts, forecaster.plan
    if len(channel_names) != plan.channels:
        raise ValueError(f"channel_names must have {plan.channels} names")
    bank = parts.bank
    slots = [slot for slot, regime in enumerate(bank.regimes) if regime.is_settled()]
    regimes = [
        {key: getattr(bank.regimes[slot], key) for key in _REGIME_COUNTS + ("name",)}
        for slot in slots
    ]
    header: Header = {
        "channels": list(channel_names),
        "rate": plan.rate,
        "horizon": plan.horizon,
        "taps": plan.taps,
        "coupled_taps": plan.coupled_taps,
        "decimation": plan.decimation,
        "response_rows": plan.response_size - plan.fine_rows,
        "fine_rows": plan.fine_rows,
        "regimes": regimes,
    }
    arrays = _pooled_arrays(parts)
    for slot in slots:
        arrays += (bank.covariance(slot),) + bank.rows(slot)
    if parts.deep:
        header["network"] = parts.deep.description
        arrays += parts.deep.network.arrays
    write(file, header, arrays)


def write(file: "BinaryIO", header: "Header", arrays: "Sequence[Array]") -> None:
    text = json.dumps(header).encode()
    version = FORMAT_VERSION if "network" in header else 1
    count = sum(array.size for array in arrays)
    head = struct.pack(_PREFIX, _MAGIC, version, len(text), count) + text
    file.write(head)
    checksum = crc32(head)
    for array in arrays:
        flat = array.reshape((array.size,))
        for start in range(0, len(flat), _FLOATS_PER_READ):
            values = flat[start : start + _FLOATS_PER_READ].tolist()
            data = struct.pack(f"<{len(values)}f", *values)
            file.write(data)
            checksum = crc32(data, checksum)
    file.write(struct.pack("<I", checksum))


def check(file: "BinaryIO") -> "Header":
    """Verify the model at the file's position, and return its header.

    That has "channels", "rate", "horizon" and "regimes", and also "names" and "checksum". A
    trained model has "network" too, and no channels until a forecaster has saved it with its own.
    """
    prefix = file.read(_PREFIX_BYTES)
    if len(prefix) < _PREFIX_BYTES or not prefix.startswith(_MAGIC):
        raise ValueError("it is not a modecast model")
    _, version, text_bytes, count = struct.unpack(_PREFIX, prefix)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"the model has format version {version}, newer than {FORMAT_VERSION}: upgrade modecast"
        )
    if not version or text_bytes > _MAX_HEADER_BYTES or count > _MAX_FLOATS:
        raise ValueError("the model is damaged: its sizes are impossible")
    text = _read(file, text_bytes)
    checksum, finite = crc32(text, crc32(prefix)), True
    for start in range(0, count, _FLOATS_PER_READ):
        size = min(_FLOATS_PER_READ, count - start)
        data = _read(file, 4 * size)
        checksum = crc32(data, checksum)
        finite = finite and all(abs(value) < 1e30 for value in struct.unpack(f"<{size}f", data))
    if _read(file, 4) != struct.pack("<I", checksum):
        raise ValueError("the model is damaged: its checksum is wrong")
    try:
        header = json.loads(text)
        is_sound = finite and _is_sound(header, count)
    except (ValueError, TypeError, KeyError, IndexError, RuntimeError):  # nested too deep
        is_sound = False
    if not is_sound:
        raise ValueError("the model is damaged: its contents do not add up")
    header["names"] = [regime["name"] for regime in header["regimes"] if regime["name"]]
    header["checksum"] = checksum
    return header


def check_fit(header: "Header", channel_names: "Sequence[str]", rate: float) -> None:
    """Refuse a model that was made for other channels or a distant rate."""
    own = header["channels"]
    if own and [name.lower() for name in own] != [name.lower() for name in channel_names]:
        raise ValueError(
            f"the model is for the channels {', '.join(own)}, not {', '.join(channel_names)}"
        )
    if not (own or header["network"]["seasonal"]):
        return
    if abs(rate / header["rate"] - 1) > RATE_TOLERANCE * 1.0001:
        raise ValueError(
            f"the model is for a rate of {header['rate']:.4g} Hz, over 5% from {rate:.4g} Hz"
        )


def serves_horizon(header: "Header", plan: Plan) -> bool:
    """Whether the model's operators hold for the plan's horizon. Its regimes hold for any."""
    ratio = plan.horizon / plan.rate * header["rate"] / header["horizon"]
    return plan.horizon == header["horizon"] or abs(ratio - 1) <= _HORIZON_TOLERANCE


def load(forecaster: Forecaster, file: "BinaryIO", channel_names: "Sequence[str]") -> None:
    """Replace the forecaster's regimes, operators and network. If refused, nothing changes."""
    parts, plan = forecaster.parts, forecaster.plan
    header = check(file)
    end = file.tell()
    check_fit(header, channel_names, plan.rate)
    if header["channels"] and len(channel_names) != plan.channels:
        raise ValueError(f"channel_names must have {plan.channels} names")
    network = header.get("network")
    if network and not serves_horizon(network, plan):
        raise ValueError(
            f"the model was trained {network['horizon'] / network['rate']:.3g} s "
            f"({network['horizon']} samples) ahead, not {plan.horizon / plan.rate:.3g} s "
            f"({plan.horizon} samples): forecast that far, or train it again"
        )
    if len(header["names"]) > plan.regimes:
        raise ValueError(
            f"the model has {len(header['names'])} named regimes, but the bank holds "
            f"{plan.regimes}: give the forecaster more memory"
        )
    file.seek(end - 4 - 4 * _float_count(header))
    if parts.deep:
        parts.deep = None
    if header["channels"]:
        _load_learnt(parts, file, header)
    else:
        for slot in range(plan.regimes):
            parts.bank.clear(slot)
        parts.bank.enter(0)
        parts.tracker.begin()
        parts.tracker.guide = None
    if network:
        from .trained import attach

        attach(parts, network, lambda array: _read_into(file, array))
    file.seek(end)


def _load_learnt(parts: Parts, file: "BinaryIO", header: "Header") -> None:
    plan, pooled_sizes = parts.plan, _sizes(header)[0]
    has_same_taps = header["taps"] == plan.taps and header["coupled_taps"] == plan.coupled_taps
    has_operators = has_same_taps and serves_horizon(header, plan)
    for index, (array, size) in enumerate(zip(_pooled_arrays(parts), pooled_sizes)):
        if index < 2 or has_operators:
            _read_into(file, array)
        else:
            file.seek(4 * size, 1)
    _load_regimes(parts, file, header, has_operators)
    parts.bank.enter(0)
    parts.tracker.begin()
    guide = parts.tracker.guide = Guide(parts)
    if guide.is_searching:
        parts.signature.hold_overall()
        parts.tracker.is_steady = False
    if has_operators:
        # Twice, as each fit gauges the noise by the one before.
        for operator in (parts.shared, parts.coupled) * 2:
            operator.gauge_noise()
            operator.refit()
        parts.coupled.rescale()
        parts.combiner.favour_operators()


def _pooled_arrays(parts: Parts) -> "list[Array]":
    signature = parts.signature
    return [
        signature.overall_mean,
        signature.overall_variance,
        parts.shared.moments.gram,
        parts.coupled.moments.gram,
    ]


def _sizes(header: "Header") -> "tuple[list[int], list[int]]":
    """The floats in each pooled array, and in each of a regime's."""
    channels, taps = len(header["channels"]), header["coupled_taps"]
    pooled = [channels, channels, (header["taps"] + 2) ** 2, ((taps + 1) * channels) ** 2]
    response = header["response_rows"] + header["fine_rows"]
    return pooled, [gaussian_size(channels), header["taps"] + taps * channels**2, response]


def _float_count(header: "Header") -> int:
    regimes, count = header["regimes"], 0
    if header["channels"]:
        pooled_sizes, regime_sizes = _sizes(header)
        count = sum(pooled_sizes) + len(regimes) * sum(regime_sizes)
    if "network" in header:
        from .trained import float_count

        count += float_count(header["network"])
    return count


def _is_sound(header: "Header", count: int) -> bool:
    regimes = header["regimes"]
    if "network" in header:
        from .trained import is_sound

        if not is_sound(header["network"]):
            return False
    counts = [header["horizon"]]
    if header["channels"]:
        counts += [header[key] for key in ("taps", "coupled_taps", "decimation")]
        counts += [header[key] + 1 for key in ("response_rows", "fine_rows")]
    elif regimes or "network" not in header:
        return False
    counts += [regime[key] + 1 for regime in regimes for key in _REGIME_COUNTS]
    texts = header["channels"] + [regime["name"] for regime in regimes]
    return (
        all(isinstance(value, int) and 0 < value < 1 << 24 for value in counts)
        and all(isinstance(text, str) for text in texts)
        and all(regime["id"] < 256 for regime in regimes)
        and len({regime["id"] for regime in regimes}) == len(regimes)
        and 0 < header["rate"] < 1e6
        and count == _float_count(header)
    )


def _load_regimes(parts: Parts, file: "BinaryIO", header: "Header", has_operators: bool) -> None:
    """Fill the bank: the named regimes, and as many of the longest others as fit."""
    bank, stored = parts.bank, header["regimes"]
    _, operator_size, response_size = _sizes(header)[1]
    regime_bytes = 4 * sum(_sizes(header)[1])
    start = file.tell()
    ranked = sorted(
        range(len(stored)), key=lambda index: (not stored[index]["name"], -stored[index]["windows"])
    )
    chosen = sorted(ranked[: len(bank.regimes)])
    for slot, regime in enumerate(bank.regimes):
        bank.clear(slot)
        if slot >= len(chosen):
            continue
        for key in _REGIME_COUNTS + ("name",):
            setattr(regime, key, stored[chosen[slot]][key])
        file.seek(start + chosen[slot] * regime_bytes)
        covariance = zeros(bank.joint, bank.joint)
        for array in (covariance,) + bank.moments(slot):
            _read_into(file, array)
        bank.adopt(slot, covariance)
        if has_operators:
            _read_into(file, bank.operators[slot])
        else:
            file.seek(4 * operator_size, 1)
            regime.fits = 0
        if response_size and parts.plan.response_size:
            response = floats(struct.unpack(f"<{response_size}f", file.read(4 * response_size)))
            if _retime(response, header, bank.responses[slot], parts.plan):
                continue
        regime.responses = 0
    file.seek(start + len(stored) * regime_bytes)


def _retime(response: Array, header: "Header", target: Array, plan: Plan) -> bool:
    """Resample a stored response to the plan's rate. False if it is too short to serve."""
    rows, ratio = header["response_rows"], header["rate"] / plan.rate
    pieces = [
        (
            response[:rows],
            target[: plan.response_rows],
            ratio * plan.decimation / header["decimation"],
        )
    ]
    if plan.fine_rows:
        fine = response[rows:] if header["fine_rows"] else response
        pieces.append((fine, target[plan.response_rows :], ratio))
    if any(len(piece) * step > len(source) * 1.06 for source, piece, step in pieces):
        return False
    for source, piece, step in pieces:
        lags = floats(list(range(1, len(source) + 1)))
        wanted = floats([lag * step for lag in range(1, len(piece) + 1)])
        store(piece, floats(np.interp(wanted, lags, source)))
    return True


def _read(file: "BinaryIO", size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise ValueError("the model is damaged: it is cut short")
    return data


def _read_into(file: "BinaryIO", array: Array) -> None:
    flat = array.reshape((array.size,))
    for start in range(0, len(flat), _FLOATS_PER_READ):
        piece = flat[start : start + _FLOATS_PER_READ]
        store(piece, floats(struct.unpack(f"<{len(piece)}f", file.read(4 * len(piece)))))
