"""What a column's name and unit say about it."""

import re
import unicodedata
from functools import lru_cache

YEAR = 365.25 * 86_400
_SECONDS = {
    word: seconds
    for seconds, spellings in {
        1e-9: "ns nsec nano nanos nanosecond nanoseconds",
        1e-6: "us μs usec micro micros microsecond microseconds",
        1e-3: "ms msec milli millis millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "min mins minute minutes",
        3600: "h hr hour hours",
        86_400: "day days",
        7 * 86_400: "week weeks",
        YEAR / 12: "month months",
        YEAR: "year years",
    }.items()
    for word in spellings.split()
}
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*/.*|°.*|%|units?|no_units|a\.?u\.?|deg\w*|rad|dps|rpm|lsb|counts?|ticks"
    r"|gauss|[mμunkch]?(g|m|v|t|pa|hz|n)|[cfk]|local_flux|(yyyy|hh)\W.*"
)


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(words.split())})\b")


_TIME = _any_of(
    r"time\w* \w*stamps? datetime date epoch elapsed unix utc uptime clock ticks? zeit temps"
    r" tiempo tempo tijd datum fecha 时间 時間 время"
)
_COUNTER = _any_of(
    r"counter cnt seq sequence index idx packet\w* frame row unnamed ^samples?(\sno|\snumber)?$"
    r" ^(n|i|no|nr|count|step)$"
)
_LABEL = _any_of(r"labels? class activity annotation target category gesture marker event regime")
_STATUS = _any_of(
    r"status flags? valid errors? battery batt rssi crc checksum id subject user participant"
    r" trial session accuracy sync"
)
_SENSORS = {
    "accelerometer": _any_of(r"\w*acc(el\w*|s)?[xyz]? a\s?[xyz] [xyz]acc\w* beschleunigung"),
    "gyroscope": _any_of(r"\w*gyr\w* [gw]\s?[xyz] rotation\srate angular\s(vel\w*|rate)"),
}
_DERIVED = _any_of(r"accuracy cov\w* bias std sd var\w* norm")
_OTHER_SENSOR = _any_of(
    r"mag\w* [mhbq]\s?[xyz] compass quat\w* ori\w* euler angles? grav\w* pos\w* \w{3,}[xyz]"
)
_AXIS = re.compile(r"\b([agw]|acc\w*|gyr\w*)?[xyz]\b|\b[xyz](acc|gyr)|\b(ap|ml|v|si|is|pa|\d)\b")


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`FreeAcc_X (m/s²)` gives `free acc x m s 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def _bare(name: str) -> str:
    """The words of a name without its bracketed unit."""
    return words(re.sub(r"[(\[（].*", "", name)) or words(name)


def is_unit(cell: str) -> bool:
    text = unicodedata.normalize("NFKC", cell).strip().lower()
    return text in _SECONDS or bool(_UNIT.fullmatch(text))


def seconds_per_unit(name: str, unit: str = "") -> float | None:
    found = [word for word in f"{words(unit)} {words(name)}".split() if word in _SECONDS]
    return _SECONDS[found[0]] if found else None


def has_time_unit(name: str, unit: str) -> bool:
    """`m/s` is not one."""
    return (words(unit) or words(name).removeprefix(_bare(name)).strip()) in _SECONDS


def is_time(name: str) -> bool:
    first, *rest = _bare(name).split() or [""]
    is_short = first in ("t", "ts") and all(word in _SECONDS for word in rest)
    is_unit_alone = first in _SECONDS and not rest and first not in ("s", "h", "min")
    return (is_short or is_unit_alone or bool(_TIME.search(_bare(name)))) and not sensor(name)


def is_qualified(name: str) -> bool:
    """Whether a time's name says what it is the time of."""
    return any(not is_time(word) and word not in _SECONDS for word in _bare(name).split())


def is_counter(name: str) -> bool:
    return name == "#" or bool(_COUNTER.search(_bare(name)))


def is_label(name: str) -> bool:
    return bool(_LABEL.search(_bare(name)))


def is_identifier(name: str) -> bool:
    return bool(re.search(r"\b(id|sensor|device|node)$", _bare(name)))


def is_status(name: str) -> bool:
    return bool(_STATUS.search(_bare(name)))


def sensor(name: str) -> str | None:
    """The motion sensor of which this column is one axis."""
    text = _bare(name)
    if text in ("x", "y", "z") or re.fullmatch(r"[xyz] axis", text):
        return "axis"
    for kind, pattern in _SENSORS.items():
        if pattern.search(text) and _AXIS.search(text) and not _DERIVED.search(text):
            return kind
    return None


def may_be_motion(name: str) -> bool:
    """An axis of something that is not known to be another kind of sensor."""
    text = _bare(name)
    return bool(re.search(r"[xyz]$", text)) and not _OTHER_SENSOR.search(text) and len(text) < 24
