"""Follow a board through resets and unplugging, on one count of samples that never goes back."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

from modecast import wire

from ..errors import ModecastError
from .client import Client, NotRunningError
from .messages import Frame, Gap, Message, Notice, Sample, interpret
from .ports import Port, PortError

# A board that is asked for anything sends its status every second.
_SILENCE_SECONDS = 3
_RETRY_SECONDS = 0.2
_SHAPE = ("channels", "rate", "horizon")


class Timeline:
    """Maps frames onto the count. Every sample on it is either delivered or within a gap."""

    def __init__(self, channels: int, rate: float, every_sample: bool) -> None:
        self._channels, self._rate, self._every_sample = channels, rate, every_sample
        self.position = self.resets = 0
        self.lost: Counter[str] = Counter()
        # What is blamed for the next samples that do not arrive.
        self.suspect = "link"
        self._session: int | None = None
        self._next = 0
        self._time = 0.0

    def place(self, frame: Frame, now: float) -> Iterator[Message]:
        skipped = (frame.index - self._next) & wire.INDEX_MASK
        if self._session is None:
            skipped = 0
        elif frame.session != self._session:
            # The board's count has started again, so only our clock can tell the length.
            self.resets += 1
            skipped, self.suspect = max(1, round((now - self._time) * self._rate)), "reset"
        elif skipped > wire.INDEX_MASK // 2:
            return
        if skipped and self._every_sample:
            self.lost[self.suspect] += skipped
            yield Gap(self.position, skipped, self.suspect)
        self.position += skipped
        message = interpret(frame, self.position, self._channels)
        covered = message.count if isinstance(message, Gap) else isinstance(message, Sample)
        self.position += covered
        self._session, self._next, self._time = frame.session, frame.index + covered, now
        self.suspect = "link"
        if isinstance(message, Gap):
            self.lost[message.reason] += covered
        if message:
            yield message


class Telemetry:
    """With `restart`, the forecaster first goes back to its stored model."""

    def __init__(self, port: Port, level: int, restart: bool = False) -> None:
        self._port, self._level = port, level
        self._client = Client(port)
        try:
            self.board: dict[str, Any] = self._client.describe()
            self._client.listen(level)
            # A boot that has ended, and whose frames may still be on their way.
            self._ended = self._client.session if restart else None
            if restart:
                self._client.request(wire.RESTART)
        except BaseException:
            self._client.close()
            raise
        self.timeline = Timeline(
            len(self.board["channels"]), self.board["rate"], level == wire.EVERYTHING
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def batches(self) -> Iterator[list[Message]]:
        """For ever. An empty batch comes before anything that may take long."""
        while True:
            try:
                yield from self._follow()
            except (PortError, NotRunningError) as error:
                self._client.close()
                self.timeline.suspect = "unplugged"
                yield [Notice(f"{error}; waiting for it")]
                yield from self._reconnect()

    def _follow(self) -> Iterator[list[Message]]:
        client, heard = self._client, time.monotonic()
        while True:
            frames, now = client.receive(), time.monotonic()
            batch: list[Message] = [Notice(f"the board says: {text}") for text in client.notices]
            client.notices.clear()
            if not frames and now - heard > _SILENCE_SECONDS:
                self._check_board()
                heard = time.monotonic()
            for frame in frames:
                heard = now
                if frame.session not in (client.session, self._ended):
                    yield batch
                    yield []
                    batch = []
                    self._check_board()
                if frame.session == client.session:
                    batch += self.timeline.place(frame, now)
                else:
                    self._ended = frame.session
            yield batch

    def _reconnect(self) -> Iterator[list[Message]]:
        while True:
            yield []
            time.sleep(_RETRY_SECONDS)
            try:
                self._client = Client(self._port)
                self._check_board()
                self._client.listen(self._level)
            except (PortError, NotRunningError):
                self._client.close()
            else:
                yield [Notice("the board is back")]
                return

    def _check_board(self) -> None:
        board = self._client.describe()
        for key in _SHAPE:
            if board[key] != self.board[key]:
                raise ModecastError(
                    f"the board came back with {key} {board[key]}, not {self.board[key]}"
                )
        self.board = board
