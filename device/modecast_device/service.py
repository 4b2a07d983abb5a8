"""Carry out the host's requests. Loaded while they come, and unloaded afterwards."""

import json
import sys

import modecast
from modecast import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .app import App

_INBOX, _OUTBOX = "modecast.in", "modecast.out"


def serve(app: "App", kind: int, offset: int, data: bytes) -> bytes:
    """The reply's data. Raises ValueError, OSError or MemoryError to refuse."""
    if kind == wire.DESCRIBE:
        return _describe(app)[offset : offset + wire.CHUNK]
    if kind == wire.RESTART:
        app.restart()
        return b""
    if kind == wire.SAVE:
        app.save()
        return b""
    if kind in (wire.WRITE, wire.READ):
        return _transfer(app, kind, offset, data)
    from . import slots

    _close(app)
    if kind == wire.COMMIT:
        try:
            with open(_INBOX, "rb") as file:
                slots.install(app, file)
        finally:
            slots.remove(_INBOX)
    elif kind == wire.EXPORT:
        with open(_OUTBOX, "wb") as draft:
            slots.model.save(app.forecaster, draft, app.source.channels)
        # Within one request no sample is learnt, so the slot gets the very same model.
        if offset == wire.AND_SAVE:
            app.save()
    else:
        raise ValueError("the firmware is older than this request; run `modecast flash`")
    return b""


def _transfer(app: "App", kind: int, offset: int, data: bytes) -> bytes:
    """The file stays open between chunks: on littlefs, each reopening would erase a block."""
    if offset == 0:
        _close(app)
        app.transfer = open(_INBOX, "wb") if kind == wire.WRITE else open(_OUTBOX, "rb")  # noqa: SIM115
    if app.transfer is None or app.transfer.tell() != offset:
        raise ValueError("the transfer was interrupted; try again")
    if kind == wire.WRITE:
        app.transfer.write(data)
        return b""
    data = app.transfer.read(wire.CHUNK)
    if len(data) < wire.CHUNK:
        from . import slots

        _close(app)
        slots.remove(_OUTBOX)
    return data


def _close(app: "App") -> None:
    file, app.transfer = app.transfer, None
    if file:
        file.close()


def _describe(app: "App") -> bytes:
    import ulab

    source, plan = app.source, app.forecaster.plan
    # As `simulate` takes them, which counts memory at 32 bits.
    options: dict[str, int | str] = {} if plan.analogs else {"experts": "dmd"}
    if app.options.get("memory"):
        options["memory"] = plan.bytes_with(4)
    description = {
        "wire": wire.VERSION,
        "modecast": modecast.__version__,
        "micropython": "{}.{}.{}".format(*sys.implementation.version),
        "ulab": ulab.__version__,
        "sensor": source.name,
        "channels": source.channels,
        "units": source.units,
        "rate": source.rate,
        "horizon": plan.horizon,
        "state_bytes": plan.state_bytes,
        "options": options,
        "model": app.model,
        "refusal": app.refusal,
    }
    return json.dumps(description, separators=(",", ":")).encode()
