"""The samples of an MCAP log, a block at a time."""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import orjson
from mcap.exceptions import McapError
from mcap.records import Channel, Message, Metadata
from mcap.stream_reader import StreamReader
from zstandard import ZstdError

from .log_facts import log_horizon, log_options, log_rate
from .log_format import GAP_TOPIC, LOG_MARK, SAMPLE_TOPIC, log_time
from .source import Source, Stream
from .table import Block, Column, Facts

_MAX_RECORD_BYTES = 1 << 26
# A write that stops short leaves up to this much of the old ending behind it.
_ENDING_BYTES = 50
_BATCH = 1024
_SAID = ["regime", "novelty", "regime_name"]


class McapTable:
    """Has the first columns of a CSV log. A gap's message is a row with no values."""

    def __init__(self, source: Source) -> None:
        self._source = source
        with source.open() as stream:
            records = islice(self._records(stream), 4)
            facts = next((r.metadata for r in records if _is_log_mark(r)), None)
        if facts is None:
            raise source.error("it is an MCAP file, but not one that `modecast log` wrote")
        self._rate = log_rate(source, facts)
        try:
            channels = [str(name) for name in orjson.loads(facts["channels"])]
        except (KeyError, TypeError, ValueError):
            raise source.error("it is a log whose list of channels is damaged") from None
        horizon, places = log_horizon(facts, self._rate), list(range(1, len(channels) + 1))
        self.facts = Facts("MCAP log", "message", self._rate, horizon, places, log_options(facts))
        self.columns = [Column(name, "number") for name in ["t", *channels, *_SAID]]
        self.columns[-1].kind = "text"
        self._blank = [None] * len(channels)

    def blocks(self, numbers: list[int], texts: list[int]) -> Iterator[Block]:
        with self._source.open() as stream:
            messages, first = self._messages(stream), 1
            while batch := list(islice(messages, _BATCH)):
                try:
                    values, words = self._table(batch, numbers, texts)
                except (KeyError, TypeError, ValueError):
                    raise self._source.error(f"a message from {first} on is damaged") from None
                yield Block(values, words, range(first, first + len(batch)), stream.progress())
                first += len(batch)

    def _table(
        self, batch: list[bytes], numbers: list[int], texts: list[int]
    ) -> tuple[np.ndarray, list[list[str]]]:
        messages = orjson.loads(b"[%b]" % b",".join(batch))
        t = log_time(np.array([message["index"] for message in messages], dtype=float), self._rate)
        values = np.array([message.get("values", self._blank) for message in messages], dtype=float)
        table = [t, *values.reshape(len(batch), len(self._blank)).T]

        def column(index: int) -> Any:
            if index < len(table):
                return table[index]
            return [message.get(self.columns[index].name) for message in messages]

        words = [["" if cell is None else str(cell) for cell in column(index)] for index in texts]
        return np.array([column(index) for index in numbers], dtype=float).T, words

    def _messages(self, stream: Stream) -> Iterator[bytes]:
        wanted = set()
        for record in self._records(stream):
            if isinstance(record, Message) and record.channel_id in wanted:
                yield record.data
            elif isinstance(record, Channel) and record.topic in (SAMPLE_TOPIC, GAP_TOPIC):
                wanted.add(record.id)

    def _records(self, stream: Stream) -> Iterator[Any]:
        file: Any = io.BufferedReader(stream)
        reader = StreamReader(file, validate_crcs=True, record_size_limit=_MAX_RECORD_BYTES)
        count = 0
        try:
            for record in reader.records:
                count += isinstance(record, Message)
                yield record
        except (
            McapError,
            ZstdError,
            ValueError,
            OverflowError,
            MemoryError,
            struct.error,
        ) as error:
            if len(file.read(_ENDING_BYTES + 1)) > _ENDING_BYTES:
                raise self._source.error(f"it is damaged after message {count}") from error
            self._source.warn(f"it is cut off after message {count}")


def _is_log_mark(record: Any) -> bool:
    return isinstance(record, Metadata) and record.name == LOG_MARK
