import struct
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast import wire
from modecast_device import config
from modecast_host.device.messages import Frame, Gap, Sample, Splitter, printable
from modecast_host.device.telemetry import Timeline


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
    settings = config.parse((Path(__file__).parent / "samples/board_config_v1.json").read_text())
    assert (settings["rate"], settings["sda"], settings["autosave"]) == (100, 6, 3600)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "damaged"),
        ("[1]", "damaged"),
        ('{"rate": 50}', "damaged"),
        ('{"version": 2}', "version 2"),
        ('{"version": 1, "rat": 50}', "no setting 'rat'"),
        ('{"version": 1, "rate": "50"}', "rate cannot be"),
        ('{"version": 1, "rate": 0}', "above 0"),
        ('{"version": 1, "sda": 4}', "both"),
        ('{"version": 1, "autosave": 1}', "spare the flash"),
    ],
)
def test_a_bad_configuration_is_refused_with_the_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        config.parse(text)
