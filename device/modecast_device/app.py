"""The sampling loop: from the sensor, through the forecaster, to callbacks and the host."""

import gc
import struct
from time import sleep_ms, ticks_diff, ticks_ms, ticks_us  # type: ignore[attr-defined]

from modecast import Forecaster, wire
from modecast.wire import EVERYTHING, INDEX_MASK

from . import StartupError, say, unload
from .link import Link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_NOVEL, _FAMILIAR = 0.5, 0.4
# Filling a gap must not take so long that the FIFO overflows again.
_FILL_MS = 100
_BUSY_REPORTS = 3
_REQUESTS_IN_A_ROW = 8
_RARE = "modecast_device.service", "modecast_device.slots", "modecast.model"


class App:
    """The firmware, as a library.

    Args:
        source: where samples come from. By default, the IMU on the configured I2C bus.
        on_regime: called with the id and the name when either changes.
        on_novelty: called with the novelty when it rises above 0.5.
        on_sample: called with each sample and its forecast.
        settings: take the place of those in the configuration file.

    Raises:
        StartupError: with no sensor, or for a bad setting.
    """

    def __init__(
        self,
        source: "Any" = None,
        on_regime: "Callable[[int, str], object] | None" = None,
        on_novelty: "Callable[[float], object] | None" = None,
        on_sample: "Callable[[Sequence[float], Any], object] | None" = None,
        **settings: "Any",
    ) -> None:
        from . import startup

        settings = startup.configure(settings)
        source = self.source = source or startup.open_source(settings)
        self.options = startup.forecaster_options(settings, source)
        self.on_regime, self.on_novelty, self.on_sample = on_regime, on_novelty, on_sample
        self.link = Link(len(source.channels))
        # The stored model's slot and checksum, and a file on its way to or from the host.
        self.slot: int | None = None
        self.model: Any = None
        self.transfer: Any = None
        self.refusal: str | None = None
        self.lost = self._errors = self._busy_us = self._samples = self._busy_reports = 0
        self._autosave, self._unsaved = settings["autosave"], 0
        # A FIFO is cheaper to read in bursts. Anything else must be polled on time.
        periods = 2 if getattr(source, "is_buffered", False) else 0.25
        self._idle_ms = max(1, min(40, int(1000 * periods / source.rate)))
        self._request: Any = None
        self._reply: Any = None
        self._watchdog = startup.start_watchdog() if settings["watchdog"] else None
        del startup, settings
        # An import leaves its names on the heap for good. Made later, they would break up the
        # free part; and unloaded now, the modules leave holes that the forecaster fills.
        for name in _RARE:
            __import__(name)
        unload("modecast_device.startup", "modecast_device.config", *_RARE)
        self.restart()
        self._tidy()

    def restart(self) -> None:
        """Forget all but the stored model, and count samples from 0."""
        self.forecaster: Any = None
        gc.collect()
        try:
            self.forecaster = Forecaster(**self.options)
        except (ValueError, TypeError) as error:
            raise StartupError(f"bad forecaster settings: {error}") from None
        from . import slots

        slots.load(self)
        self.index = 0
        self._regime, self._name, self._novelty, self._is_novel = -1, "", 0.0, False
        self._reported = ticks_ms()

    def run(self) -> None:
        """Sample for ever. Ctrl-C ends it."""
        while True:
            if not self.step():
                # Awake while requests come, as each waits for the last one's reply.
                sleep_ms(1 if self._is_untidy else self._idle_ms)

    async def run_async(self) -> None:
        """Sample for ever, and let other tasks run after each sample."""
        asyncio = __import__("asyncio")
        while True:
            await asyncio.sleep_ms(0 if self.step() else self._idle_ms)

    def step(self) -> bool:
        """Deal with one sample, or with the host. Never waits; False if there was nothing to do."""
        # Few locals on this path, so that frames fit the C stack. One on the heap keeps a hole
        # there open, and every allocation under it then searches the whole heap.
        start = ticks_us()
        sample = self.source.read()
        if sample is None:
            return self._attend()
        if type(sample) is int or self.source.stuck:
            self._skip(sample)
        else:
            self._publish(sample, self._update(sample))
            self._samples += 1
            self._busy_us += ticks_diff(ticks_us(), start)
            if self._samples & 15:
                return True
        # A board that is never idle must still listen.
        self._attend()
        return True

    def save(self) -> None:
        """Store what has been learnt, for the next boot. Raises OSError if the flash is full."""
        from . import slots

        self._unsaved = 0
        self._is_untidy = True
        slots.save(self)

    def _update(self, sample: "Sequence[float]") -> "Any":
        try:
            return self.forecaster.update(sample)
        except MemoryError:
            # A small heap can be too broken up for a moment. That costs a sample, not the run.
            return None

    def _publish(self, sample: "Sequence[float]", ahead: "Any") -> None:
        if ahead is None:
            self._lose(1, wire.NO_MEMORY)
            return
        forecaster = self.forecaster
        if (
            forecaster.novelty is not self._novelty
            or forecaster.regime != self._regime
            or forecaster.regime_name != self._name
        ):
            self._announce()
        if self.link.level == EVERYTHING:
            self.link.send_sample(self.index, sample, ahead, forecaster.spread)
        self.index = self.index + 1 & INDEX_MASK
        if self.on_sample:
            self.on_sample(sample, ahead)

    def _announce(self) -> None:
        forecaster = self.forecaster
        regime, name, novelty = forecaster.regime, forecaster.regime_name, forecaster.novelty
        changed, was_novel = regime != self._regime or name != self._name, self._is_novel
        is_novel = self._is_novel = novelty > (_FAMILIAR if was_novel else _NOVEL)
        self._regime, self._name, self._novelty = regime, name, novelty
        self.link.set_state(regime, novelty, name)
        if changed or is_novel != was_novel:
            self._send_event()
        if changed and self.on_regime:
            self.on_regime(regime, name)
        if is_novel and not was_novel and self.on_novelty:
            self.on_novelty(novelty)

    def _skip(self, reading: "Any") -> None:
        """`reading` is a number of lost samples, or a stuck sensor's sample."""
        errors, self._errors = self._errors, self.source.errors
        if isinstance(reading, int):
            count, reason = reading, wire.OVERFLOW if errors == self._errors else wire.BUS_ERROR
        else:
            count, reason = 1, wire.STUCK
        self._lose(count, reason)
        missing = [float("nan")] * len(self.source.channels)
        start = ticks_ms()
        # After a second of missing samples, more change nothing.
        for _ in range(min(count, int(self.forecaster.plan.pace) + 2)):
            try:
                self.forecaster.update(missing)
            except MemoryError:
                break
            if ticks_diff(ticks_ms(), start) > _FILL_MS:
                break

    def _lose(self, count: int, reason: int) -> None:
        self._send(wire.GAP, wire.GAP_BODY, (count, reason))
        self.index = self.index + count & INDEX_MASK
        self.lost += count

    def _send(self, kind: int, body: str, fields: "Any") -> None:
        if self.link.level:
            self.link.send(kind, self.index, body, fields)

    def _send_event(self) -> None:
        if self.link.level == wire.EVENTS and self._regime >= 0:
            fields = self._regime, self._novelty
            self.link.send(wire.EVENT, self.index, wire.EVENT_BODY, fields, self._name.encode())

    def _attend(self) -> bool:
        if self._watchdog:
            self._watchdog.feed()
        answered = 0
        # Several, or a busy board would fall ever further behind a host that repeats itself.
        while answered < _REQUESTS_IN_A_ROW and (request := self.link.receive()):
            self._answer(request)
            answered += 1
        if ticks_diff(ticks_ms(), self._reported) >= 1000:
            self._report()
        return answered > 0

    def _answer(self, request: bytes) -> None:
        kind, sequence, session, offset = struct.unpack_from(wire.HEADER, request)
        # A request comes again if its reply was lost, and is carried out only once.
        if request != self._request:
            self._is_untidy = True
            try:
                from .service import serve

                self._reply = True, serve(self, kind, offset, request[wire.HEADER_SIZE :])
                if kind == wire.RESTART:
                    self.link.session = session
            except Exception as error:  # no request may end the sampling
                if self.forecaster is None:
                    raise
                self._reply = False, f"{error}".encode()
            self._request = request
        self._reported = ticks_ms()
        done, data = self._reply
        fields = sequence, done, self._reported & INDEX_MASK
        self.link.send(wire.REPLY, self.index, wire.REPLY_BODY, fields, data)

    def _report(self) -> None:
        """Once a second, except while requests come."""
        source, samples = self.source, self._samples
        cost_us = self._busy_us // max(1, samples)
        self._busy_us = self._samples = 0
        fields = cost_us, self.lost, source.overflows, source.errors, source.stuck
        self._send(wire.STATUS, wire.STATUS_BODY, fields)
        self._send_event()
        if self._busy_reports < _BUSY_REPORTS:
            self._busy_reports = self._busy_reports + 1 if cost_us * source.rate > 1e6 else 0
            if self._busy_reports == _BUSY_REPORTS:
                say(f"cannot keep up with {source.rate} Hz; it could hold {900_000 // cost_us} Hz")
        if samples and self._autosave:
            self._unsaved += 1
            if self._unsaved >= self._autosave:
                try:
                    self.save()
                except (OSError, ValueError, MemoryError) as error:
                    say(f"autosave failed: {error}")
        if self._is_untidy:
            self._tidy()
        self._reported = ticks_ms()

    def _tidy(self) -> None:
        unload(*_RARE)
        self._is_untidy = False
        self.forecaster.parts.heap.settle()
