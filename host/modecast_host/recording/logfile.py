"""Write what a board sends to a CSV or MCAP log that opens however the writer ends."""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from ..errors import ModecastError
from ..output.csv_text import band_names, bands, number_lines, text_cell
from ..output.files import check_outputs
from .log_format import GAP_TOPIC, LOG_MARK, LOG_VERSION, SAMPLE_TOPIC, log_time

Values = Sequence[float] | np.ndarray


@dataclass
class _Sample:
    index: int
    values: np.ndarray
    forecast: np.ndarray
    spread: np.ndarray
    regime: int | None
    regime_name: str
    novelty: float | None


class LogWriter(ABC):
    """Gathers records in memory. Each flush takes the file from one whole state to the next."""

    # What must follow the records for the file to be whole. The next flush writes over it.
    _ending = b""

    def __init__(
        self,
        file: io.FileIO,
        channels: Sequence[str],
        rate: float,
        horizon: int,
        **options: int | str,
    ) -> None:
        self._file = file
        self._channels = list(channels)
        self._rate = rate
        self._facts = {
            "version": LOG_VERSION,
            "rate": float(rate),
            "horizon": int(horizon),
            **options,
        }
        self._size = 0
        self._failed = False
        self._start()

    def sample(
        self,
        index: int,
        values: Values,
        forecast: Values | None,
        spread: Values | None,
        regime: int | None,
        regime_name: str | None,
        novelty: float | None,
    ) -> None:
        """Record sample `index`, and what the board said after it. None and NaN are missing."""
        values, forecast, spread = map(self._numbers, (values, forecast, spread))
        self._add(_Sample(index, values, forecast, spread, regime, regime_name or "", novelty))

    @abstractmethod
    def gap(self, index: int, count: int, reason: str) -> None:
        """Record that `count` samples were lost, the first of them being `index`."""

    @abstractmethod
    def _add(self, sample: _Sample) -> None: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _take(self) -> bytes:
        """The records gathered since the last call."""

    def flush(self) -> None:
        self._append(self._take(), self._ending)

    def finish(self) -> None:
        self.flush()

    def _append(self, records: bytes, ending: bytes) -> None:
        if self._failed or not records:
            return
        try:
            self._write_at_end(records + ending)
        except OSError as error:
            self._failed = True
            # This needs no new space, so it works on a full disk.
            with suppress(OSError):
                self._file.truncate(self._size + len(self._ending))
                self._write_at_end(self._ending)
            kept = "; the log is whole up to here" if self._size else ""
            raise ModecastError(f"cannot write {self._file.name}: {error.strerror}{kept}") from None
        self._size += len(records)

    def _write_at_end(self, data: bytes) -> None:
        self._file.seek(self._size)
        while data:
            data = data[self._file.write(data) :]

    def _numbers(self, values: Values | None) -> np.ndarray:
        if values is None:
            return np.full(len(self._channels), np.nan)
        return np.array(values, dtype=float)


class _CsvLog(LogWriter):
    def _start(self) -> None:
        # The first row carries these, so that the header stays on line 1 for other programs.
        self._mark = " ".join(f"{key}={value}" for key, value in self._facts.items()).encode()
        said = ["regime", "novelty", "regime_name", *band_names(self._channels)]
        self._blanks = [b""] * (len(self._channels) + len(said))
        names = ["t", *self._channels, *said, "gap", "gap_reason", LOG_MARK]
        self._lines = [b",".join(map(text_cell, names)) + b"\n"]

    def _add(self, sample: _Sample) -> None:
        self._row(
            sample.index,
            *number_lines(sample.values),
            b"" if sample.regime is None else b"%d" % sample.regime,
            b"" if sample.novelty is None else b"%.4f" % sample.novelty,
            text_cell(sample.regime_name),
            *number_lines(bands(sample.forecast[None], sample.spread[None])),
            b"",
            b"",
        )

    def gap(self, index: int, count: int, reason: str) -> None:
        self._row(index, *self._blanks, b"%d" % count, text_cell(reason))

    def _row(self, index: int, *cells: bytes) -> None:
        self._lines.append(
            b",".join([_json(log_time(index, self._rate)), *cells, self._mark]) + b"\n"
        )
        self._mark = b""

    def _take(self) -> bytes:
        records, self._lines = b"".join(self._lines), []
        return records


def _json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


class _Outbox(io.BytesIO):
    """Hands over what was written, while `tell` goes on counting from the start of the file."""

    _taken = 0

    def tell(self) -> int:
        return self._taken + super().tell()

    def take(self) -> bytes:
        data = self.getvalue()
        self._taken += len(data)
        self.seek(0)
        self.truncate()
        return data


class _McapLog(LogWriter):
    def _start(self) -> None:
        ending = RecordBuilder()
        DataEnd(0).write(ending)
        Footer(0, 0, 0).write(ending)
        self._ending = bytes(ending.end()) + MCAP0_MAGIC
        self._outbox = _Outbox()
        self._writer = Writer(self._outbox)
        self._writer.start()
        facts = self._facts | {"channels": self._channels}
        self._writer.add_metadata(LOG_MARK, {key: _json(facts[key]).decode() for key in facts})
        numbers = {"type": "array", "items": {"type": "number"}}
        whole, text = {"type": "integer"}, {"type": "string"}
        self._samples = self._topic(
            SAMPLE_TOPIC,
            index=whole,
            values=numbers,
            forecast=numbers,
            spread=numbers,
            regime=whole,
            regime_name=text,
            novelty={"type": "number"},
        )
        self._gaps = self._topic(GAP_TOPIC, index=whole, count=whole, reason=text)

    def _add(self, sample: _Sample) -> None:
        sample.forecast, sample.spread = np.array([sample.forecast, sample.spread], np.float32)
        self._message(self._samples, **vars(sample))

    def gap(self, index: int, count: int, reason: str) -> None:
        self._message(self._gaps, index=index, count=count, reason=reason)

    def finish(self) -> None:
        self.flush()
        self._writer.finish()
        self._append(self._outbox.take(), b"")

    def _topic(self, topic: str, **fields: Any) -> int:
        schema = _json({"type": "object", "properties": fields})
        name = topic[1:].replace("/", ".")
        return self._writer.register_channel(
            topic, "json", self._writer.register_schema(name, "jsonschema", schema)
        )

    def _message(self, topic: int, **fields: Any) -> None:
        nanoseconds = round(fields["index"] * 1e9 / self._rate)
        self._writer.add_message(topic, nanoseconds, _json(fields), nanoseconds)

    def _take(self) -> bytes:
        self._writer.flush()
        return self._outbox.take()


_FORMATS: dict[str, type[LogWriter]] = {".csv": _CsvLog, ".mcap": _McapLog}


def check_log_path(path: Path) -> None:
    """Lets a command refuse a bad name before it waits for a board."""
    if path.suffix.lower() not in _FORMATS:
        raise ModecastError(f"{path}: a log's name must end in .csv or .mcap")
    if os.path.lexists(path):
        raise ModecastError(f"{path} exists, and a log never overwrites; choose another name")
    check_outputs([path])


@contextmanager
def open_log(
    path: Path, channels: Sequence[str], rate: float, horizon: int, **options: int | str
) -> Iterator[LogWriter]:
    """`options` are those of the board's forecaster that are not the default."""
    check_log_path(path)
    with io.FileIO(str(path), "x") as file:
        log = _FORMATS[path.suffix.lower()](file, channels, rate, horizon, **options)
        try:
            log.flush()
        except ModecastError:
            file.close()
            path.unlink()
            raise
        try:
            yield log
        finally:
            log.finish()
