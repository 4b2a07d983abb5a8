import struct
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast import wire
from modecast_device import config
from modecast_host.device.messages import (
    Frame,
    Gap,
    Sample,
    Splitter,
    interpret,
    printable,
    read_description,
)
from modecast_host.device.telemetry import Timeline
from modecast_host.errors import ModecastError


def line(index, body=b"", kind=wire.STATUS):
    return bytes(wire.encode(struct.pack(wire.HEADER, kind, 7, 9, index) + body))


def sample(index, session=1):
    return Frame(wire.SAMPLE, 0, session, index, struct.pack("<3fBf", 1, 2, 3, 2, 0.5) + b"walk")


def test_version_1_of_the_wire_format():
    frame = Splitter().feed(b"#ZwcACQBkAAAAAwAAAAEd/r0P\r\n")[0]
    assert frame == Frame(wire.GAP, 7, 9, 100, struct.pack("<IB", 3, 1))
    assert line(100, frame.body, wire.GAP) == b"#ZwcACQBkAAAAAwAAAAEd/r0P\n"


def test_the_longest_request_fits_the_smallest_input_buffer():
    assert len(line(0, bytes(wire.CHUNK)) + b"\r") <= wire.MAX_REQUEST


@given(st.lists(st.tuples(st.binary(max_size=40), st.binary(max_size=90))), st.integers(1, 200))
def test_frames_are_found_among_any_noise_in_any_pieces(pairs, size):
    stream = b"".join(noise + line(i, body) for i, (noise, body) in enumerate(pairs))
    splitter = Splitter()
    found = [x for i in range(0, len(stream), size) for x in splitter.feed(stream[i : i + size])]
    assert [x.body for x in found if isinstance(x, Frame)] == [body for _, body in pairs]


def test_no_single_fault_gives_a_wrong_frame():
    good = line(5, bytes(range(40)))
    expected = Splitter().feed(good)
    for at in range(len(good)):
        damaged = [good[:at] + good[at + 1 :]]
        damaged += [good[:at] + bytes([b]) + good[at + i :] for b in range(256) for i in (0, 1)]
        for text in damaged:
            assert [x for x in Splitter().feed(text) if isinstance(x, Frame)] in ([], expected)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (wire.SAMPLE, bytes(16)),
        (wire.SAMPLE, bytes(17) + b"\xff"),
        (wire.EVENT, bytes(5) + b"\xcc"),
        (wire.GAP, b""),
        (wire.STATUS, b"x"),
    ],
)
def test_a_body_that_does_not_suit_its_kind_counts_as_lost(kind, body):
    timeline = Timeline(1, 50, every_sample=True)
    frames = sample(0), Frame(kind, 0, 1, 1, body), sample(2)
    said = [item for frame in frames for item in timeline.place(frame, 0)]
    assert [type(item) for item in said] == [Sample, Gap, Sample]
    assert said[1] == Gap(1, 1, "link")


def test_a_gap_of_an_unknown_reason_still_counts():
    assert interpret(Frame(wire.GAP, 0, 0, 0, struct.pack("<IB", 3, 192)), 5, 1) == Gap(
        5, 3, "unknown"
    )


@pytest.mark.parametrize("text", [b"", b"[]", b"{}", b"\xff", b'{"wire": 2}'])
def test_a_foreign_description_is_refused(text):
    with pytest.raises(ModecastError, match="wire format"):
        read_description(text)


def test_a_line_that_never_ends_takes_no_more_memory():
    splitter = Splitter()
    for _ in range(100):
        splitter.feed(b"x" * 10_000)
    assert len(splitter.pending) <= 4096
    assert splitter.feed(line(1))[0].index == 1


def test_the_timeline_runs_through_a_wrap_a_loss_and_a_reset():
    timeline, last = Timeline(1, 50, every_sample=True), wire.INDEX_MASK
    arrivals = [(sample(last - 1), 0), (sample(last), 0), (sample(0), 0), (sample(4), 0)]
    arrivals += [(sample(900, session=2), 2), (sample(901, session=2), 2)]
    said = [item for frame, now in arrivals for item in timeline.place(frame, now)]
    assert [item.index for item in said if isinstance(item, Sample)] == [0, 1, 2, 6, 107, 108]
    assert [i for i in said if isinstance(i, Gap)] == [Gap(3, 3, "link"), Gap(7, 100, "reset")]


def test_names_cannot_steer_a_terminal():
    assert printable("é\x1b[2J\n") == "é\\x1b[2J\\n"


def test_version_1_of_the_configuration():
    settings = config.parse((Path(__file__).parent / "samples/board_config_v1.json").read_bytes())
    assert (settings["rate"], settings["sda"], settings["autosave"]) == (100, 6, 3600)


def test_a_configuration_saved_on_windows_reads_the_same():
    assert config.parse('{"version": 1,\r\n"rate": 25}\r\n'.encode("utf-8-sig"))["rate"] == 25


def test_the_boards_own_json_parser_agrees(micropython):
    micropython.run("import config", put={"/lib/config.py": Path(config.__file__).read_bytes()})
    data = '{"version": 1.0, "horizon": 10.0, "sda": "é", "scl": 5}'.encode("utf-8-sig")
    settings = micropython.evaluate(f"config.parse({data!r})")
    assert settings == config.parse(data) and type(settings["horizon"]) is int
    for data in b"[]", b"[" * 2000, b"\xff\xfe{":
        with pytest.raises(ModecastError, match=r"ValueError: modecast\.json is not"):
            micropython.run(f"config.parse({data!r})")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not UTF-8 JSON"),
        ("[1]", "not UTF-8 JSON"),
        ("[" * 2000, "not UTF-8 JSON"),
        (" " * 3000, "over 2048 bytes"),
        ('{"rate": 50}', "with a version"),
        ('{"version": "1"}', "with a version number"),
        ('{"version": 2}', "version 2"),
        ('{"version": 1, "rat": 50}', "no setting 'rat'"),
        ('{"version": 1, "rate": "50"}', "rate cannot be"),
        ('{"version": 1, "rate": 0}', "above 0"),
        ('{"version": 1, "rate": 1e999}', "cannot be inf"),
        ('{"version": 1, "autosave": NaN}', "cannot be nan"),
        ('{"version": 1, "sda": 4, "scl": 99999999999}', "scl cannot be"),
        ('{"version": 1, "forecaster": {"channels": 2}}', "channels belongs beside"),
        ('{"version": 1, "sda": 4}', "both"),
        ('{"version": 1, "autosave": 1}', "spare the flash"),
    ],
)
def test_a_bad_configuration_is_refused_with_the_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        config.parse(text.encode())
