"""The reader, on the ways in which loggers and spreadsheets write a table."""

import contextlib
import gzip
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modecast_host.errors import ModecastError
from modecast_host.recording import Limit, Recording
from support import DATA, needs_data

VALUES = np.random.default_rng(0).normal(0, 3, (60, 3)).round(4)
ROWS = [f"{row / 50:.2f},{x},{y},{z}" for row, (x, y, z) in enumerate(VALUES)]
BODY = "\n".join(ROWS) + "\n"
PLAIN = "t,ax,ay,az\n" + BODY


@pytest.fixture
def opened(tmp_path):
    def open_as_recording(content, **options):
        path = tmp_path / "recording.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Recording(path, **options)

    return open_as_recording


def timed(name, times):
    """Channel ax tells the rows apart."""
    return f"{name},ax\n" + "".join(f"{time},{row}.5\n" for row, time in enumerate(times))


def european(text):
    return text.replace(",", ";").replace(".", ",")


def quoted(text, decimal="."):
    rows = (line.split(",") for line in text.splitlines())
    return "".join(",".join(f'"{c.replace(".", decimal)}"' for c in row) + "\n" for row in rows)


SPELLINGS = {
    "plain": PLAIN,
    "gzip": gzip.compress(PLAIN.encode()),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "aligned with spaces": "  " + PLAIN.replace(",", "    ").replace("\n", "\n  "),
    "space after commas": PLAIN.replace(",", ", "),
    "semicolons and decimal commas": european(PLAIN),
    "tabs and decimal commas": european(PLAIN).replace(";", "\t"),
    "spaces and decimal commas": european(PLAIN).replace(";", " "),
    "semicolons in a note": PLAIN.replace("\n", ",a;b\n"),
    "commas in a note": european(PLAIN).replace("\n", ";so, it's\n"),
    "a semicolon ends each row": "t,ax,ay,az\n" + BODY.replace("\n", ";\n"),
    "single quotes": quoted(PLAIN).replace('"', "'"),
    "quoted": quoted(PLAIN),
    "quoted decimal commas": quoted(PLAIN, ","),
    "typographic minus": PLAIN.replace("-", "−"),
    "BOM": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "Windows text": ("Gerät für 25 °C\n" + PLAIN).replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no final line end": PLAIN.rstrip(),
    "preamble": "My logger, v2\nSerial,123\n2024-01-31,,,\n\n" + PLAIN,
    "long preamble": "# setting: 1, 2\n" * 200 + PLAIN,
    "group names": ",accel,,\n" + PLAIN,
    "commented header": "# " + PLAIN,
    "units row": "t,ax,ay,az\ns,m/s²,m/s²,m/s²\n" + BODY,
    "rule under the header": "t,ax,ay,az\n-,-,-,-\n" + BODY,
    "empty columns": PLAIN.replace(",", ",,").replace("\n", ",\n"),
    "blank lines": PLAIN.replace("\n", "\n\n"),
    "empty rows": PLAIN.replace(ROWS[9], ",,,\n" + ROWS[9]) + ",,,\n,,,\n",
    "header repeated": PLAIN.replace(ROWS[9], "t,ax,ay,az\n" + ROWS[9]),
    "remark": PLAIN.replace(ROWS[9], "# lap 2, 1, 2, 3\n" + ROWS[9]),
    "zeros after a power cut": PLAIN + "\0" * 500,
    "unnamed index": ",t,ax,ay,az\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS)),
    "counter and status": "Seq,t,ax,ay,az,Status,note\n"
    + "".join(f"{i},{row},0,ok\n" for i, row in enumerate(ROWS)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_samples(spelling, opened):
    recording = opened(SPELLINGS[spelling])
    rows = recording.read()
    assert (recording.channels, recording.rate) == (["ax", "ay", "az"], 50)
    assert np.array_equal(rows.values, VALUES)
    assert rows.t == pytest.approx(np.arange(60) / 50)
    assert not recording.warnings


@needs_data
@pytest.mark.parametrize(
    ("name", "rows", "rate", "channels", "word", "first"),
    [
        ("formats/actigraph_imu.csv", 300, 100, 6, "Accelerometer X", 0.012695),
        ("formats/actigraph_raw.csv", 300, 90, 3, "Accelerometer X", -0.004),
        ("formats/arduino_serial_monitor.csv", 300, None, 6, "aX", -0.388),
        ("formats/axivity_ax6_headerless.csv", 210, 99.05, 6, "column2", 0.007324),
        ("formats/phyphox_comma.csv", 300, 100.3, 3, "Acceleration x", 1.609303436),
        ("formats/shimmer_consensys.csv", 300, 73.14, 6, "Accel_LN_X", -1.7896263),
        ("formats/ximu3_inertial.csv", 300, 50, 6, "Gyroscope X", 0.013032),
        ("formats/xsens_dot.csv", 300, 60, 3, "FreeAcc_X", 0.020941),
        ("formats/xsens_mt_manager.txt", 300, 100, 3, "Acc_X", 0.102257),
        ("imu/hand_kinetic_tremor.csv", 3194, 99.9, 3, "ax", -2.12904),
        ("series/air_passengers.csv", 144, 12 / 365.25 / 86400, 1, "passengers", 112),
        ("series/edm_block_3sp.csv", 198, 1, 9, "x_t", -1.91769),
        ("series/edm_sardine_anchovy_sst.csv", 78, 1 / 365.25 / 86400, 4, "anchovy", -0.00759874),
        ("series/electricity_hourly.csv.gz", 8760, 1 / 3600, 10, "client_1", 23.6486),
    ],
)
def test_real_exports(name, rows, rate, channels, word, first):
    recording = Recording(DATA / name)
    read = recording.read()
    assert (recording.tally.rows, len(recording.channels)) == (rows, channels)
    assert recording.rate == (rate and pytest.approx(rate, rel=0.001))
    assert word in recording.channels[0]
    assert read.values[0, 0] == pytest.approx(first)
    assert read.filled.sum() == (3 if "ximu3" in name else 0)


def test_files_without_a_header(opened):
    recording = opened(BODY)
    assert (recording.rate, recording.channels) == (50, ["column2", "column3", "column4"])
    assert "--time" in recording.warnings[0]
    assert np.array_equal(opened(european(BODY)).read().values, VALUES)
    bare = "".join(f"{x},{y},{z}\n" for x, y, z in VALUES)
    for text in (bare, "0,1,2\n" + bare):
        assert opened(text).rate is None
        assert np.array_equal(opened(text).read().values, VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_names_keep_their_letters(encoding, opened):
    recording = opened(timed("t (µs)", 20_000 * STEPS).replace("ax", "é (m/s²)").encode(encoding))
    assert (recording.rate, recording.channels, recording.warnings) == (50, ["é (m/s²)"], [])


@given(st.text("−µ²°éÜЖ歩걷✅ab", min_size=1, max_size=6), st.booleans())
def test_utf_8_is_never_taken_for_a_code_page(tmp_path_factory, label, everywhere):
    path = tmp_path_factory.getbasetemp() / "labelled.csv"
    rows = [f"{row},{label if everywhere or row == ROWS[0] else 'x'}\n" for row in ROWS[:8]]
    path.write_text("t,ax,ay,az,label\n" + "".join(rows), encoding="utf-8")
    assert Recording(path, labels="label").read().labels[0] == label


def test_one_column(opened):
    assert opened('x\n1.5\n\n""\n-2\n').read().values[:, 0] == pytest.approx(
        [1.5, np.nan, -2], nan_ok=True
    )
    assert opened("x\n1,5\n-2,25\n3\n0,5\n").read().values[:, 0].tolist() == [1.5, -2.25, 3, 0.5]


@pytest.mark.parametrize(
    ("preamble", "rate"),
    [
        ("// Update Rate: 100.0Hz", 100),
        ("Low-pass filter 5 Hz\nrecorded at 1.6 kHz", 1600),
        ("Sampling frequency (Hz),51.2", 51.2),
        ("accelerometer 100 Hz, gyroscope 200 Hz", None),
    ],
)
def test_a_rate_stated_above_the_header(preamble, rate, opened):
    recording = opened(f"{preamble}\nx,y,z\n" + "".join(f"{x},{y},{z}\n" for x, y, z in VALUES))
    assert recording.rate == rate
    assert any("--rate" in warning for warning in recording.warnings) == (rate is None)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (["1,234.5", "2,000", "0.5"], [1234.5, 2000, 0.5]),
        (["1 234,5", "(2,5)", "3,5-"], [1234.5, -2.5, -3.5]),
        (["1", "2", "3", "", "NaN", "n/a", "#DIV/0!", "inf"], [1, 2, 3] + [np.nan] * 5),
    ],
)
def test_spellings_of_numbers(cells, numbers, opened):
    text = "t;x\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells))
    assert opened(text).read().values[:, 0] == pytest.approx(numbers, nan_ok=True)


def test_options_choose_columns(opened):
    text = "when,Gyro X (dps),Gyro Y (dps),Gyro Z (dps),temp,kind\n" + "".join(
        f'{row},{20 + i % 3},"a, ""b"""\n' for i, row in enumerate(ROWS)
    )
    assert "'temp'" in opened(text).warnings[-1]
    recording = opened(text, time="when", columns="temp,gyro x,3", labels="kind", rate=10)
    assert recording.channels == ["temp", "Gyro X (dps)", "Gyro Y (dps)"]
    assert (recording.rate, recording.time_name, recording.warnings) == (10, "when", [])
    assert recording.read().labels == ['a, "b"'] * 60
    assert len(opened(text, columns="Gyro*").channels) == 3
    assert opened(PLAIN, time="none", rate=5).read().t[-1] == 59 / 5
    with pytest.raises(ModecastError, match=r"no column 'speed'.*'temp'"):
        opened(text, columns="speed")


@pytest.mark.parametrize(
    ("header", "count"),
    [
        ("AccX,AccY,AccZ,AsX,AsY,AsZ,AngleX,AngleY,AngleZ", 6),
        ("gFx,gFy,gFz,wx,wy,wz,Bx,By,Bz", 6),
        ("acc_x,acc_y,acc_z,gyr_x,gyr_y,gyr_z,acc_covariance0,temp,vel_x", 6),
        ("accel_x,accel_y,accel_z,mx,my,mz,quat_x,humidity,index", 3),
        ("a,b,c,d,e,f,g,h,temperature", 9),
    ],
)
def test_motion_channels_are_preferred(header, count, opened):
    rows = (",".join(map(str, row)) for row in np.tile(VALUES, 3))
    assert opened("\n".join([header, *rows, ""])).channels == header.split(",")[:count]


def test_a_duration_is_a_channel(opened):
    assert opened(timed("stride time", 1 + VALUES[:, 0] / 99)).channels == ["stride time", "ax"]


def test_what_may_be_misread_is_reported(opened):
    in_turns = [f"{row // 2 / 50},{('left', 'right')[row % 2]}" for row in range(99)]
    assert "take turns by 'foot'" in opened(timed("t,foot", in_turns)).warnings[0]
    prefixed = "".join(
        f"12:00:00.{row:03} -> {x},{y},{z}\n" for row, (x, y, z) in enumerate(VALUES)
    )
    assert "leaving out 'column1'" in opened(prefixed).warnings[0]


STEPS = np.arange(400)
START = datetime(2024, 1, 31, 23, 59, 57)
MOMENTS = [START + timedelta(milliseconds=20 * step) for step in range(400)]
CLOCKS = {
    "milliseconds by name": ("time_ms", 500 + 20 * STEPS),
    "Unix seconds": ("timestamp", [f"{1.7e9 + step / 50:.2f}" for step in STEPS]),
    "Unix milliseconds": ("timestamp", 1_700_000_000_000 + 20 * STEPS),
    "Unix nanoseconds": ("time", 1_700_000_000 * 10**9 + 20_000_000 * STEPS),
    "16 bits that wrap": ("millis", (65_000 + 20 * STEPS) % 2**16),
    "ticks_us that wraps": ("ticks_us", (2**30 - 10**6 + 20_000 * STEPS) % 2**30),
    "signed 32 bits that wrap": ("micros", (2**31 - 10**6 + 20_000 * STEPS).astype(np.int32)),
    "ISO": ("when", [moment.isoformat() for moment in MOMENTS]),
    "a change of zone": (
        "when",
        [f"{m.isoformat()}Z" for m in MOMENTS[:99]]
        + [f"{(m - timedelta(minutes=210)).isoformat()}-03:30" for m in MOMENTS[99:]],
    ),
    "day first": ("when", [f"{moment:%d.%m.%Y %H:%M:%S.%f}" for moment in MOMENTS]),
    "month first": ("when", [f"{moment:%m/%d/%Y %I:%M:%S.%f %p}" for moment in MOMENTS]),
    "past midnight": ("time", [f"{moment:%H:%M:%S.%f}" for moment in MOMENTS]),
    "minutes and seconds": ("time", [f"{moment:%M:%S.%f}" for moment in MOMENTS]),
    "date apart": ("date,time", [f"{moment:%Y-%m-%d,%H:%M:%S.%f}" for moment in MOMENTS]),
    "known by its unit": ("since boot (ms)", 500 + 20 * STEPS),
    "known by its size": ("epoc", 1_700_000_000_000 + 20 * STEPS),
    "several": ("date,epoch (ms)", [f"2024-01-31,{1_700_000_000_000 + 20 * i}" for i in STEPS]),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_clock_gives_the_same_times(clock, opened):
    recording = opened(timed(*CLOCKS[clock]))
    rows = recording.read()
    assert (recording.rate, recording.channels, recording.warnings) == (50, ["ax"], [])
    assert rows.t - rows.t[0] == pytest.approx(STEPS / 50, abs=1e-6)


@pytest.mark.parametrize("step", [20, 20_000, 20_000_000])
def test_a_motion_sensors_time_has_the_only_unit_that_suits_it(step, opened):
    text = timed("time", 1_500_000_000_000 * (step > 10**6) + step * STEPS)
    assert opened(text).rate == 50
    assert "--rate" in opened(text).warnings[0]
    settled = opened(text, rate=50)
    assert np.ptp(settled.read().t) == pytest.approx(399 / 50)
    assert not settled.warnings


@pytest.mark.parametrize(
    ("channel", "start", "step", "words"),
    [
        ("ax", 0, 625, "milliseconds (1.6 Hz) or microseconds (1600 Hz)"),
        ("ax", 0, 1, "seconds (1 Hz) or milliseconds (1000 Hz)"),
        ("load", 0, 20, "seconds (0.05 Hz) or milliseconds (50 Hz)"),
        ("load", 45_000, 1 / 24, "days (0.000277778 Hz) or seconds (24 Hz)"),
    ],
)
def test_a_time_that_could_be_in_two_units_gives_no_rate(channel, start, step, words, opened):
    text = timed("time", start + step * np.delete(STEPS, [99, 100])).replace("ax", channel)
    recording = opened(text)
    assert recording.rate is None
    assert words in recording.warnings[0] and "--rate" in recording.warnings[0]
    assert np.flatnonzero(recording.read().filled).tolist() == [99, 100]
    settled = opened(text, rate=50)
    assert np.ptp(settled.read().t) == pytest.approx(399 / 50)
    assert not settled.warnings


def test_dates_take_the_only_order_that_spaces_them_evenly(opened):
    months = [f"01/{month:02}/{year}" for year in (2020, 2021, 2022) for month in range(1, 13)]
    recording = opened(timed("date", months))
    assert 1 / recording.rate / 86400 == pytest.approx(30.4, abs=0.1)
    assert not recording.warnings
    assert recording.read(stamps=True).stamps == months


def test_dates_that_read_both_ways_are_refused_until_told(opened):
    text = timed("date", [f"{day:02}/03/2024" for day in range(1, 13)])
    with pytest.raises(ModecastError, match=r"line 3: '02/03/2024'.*both ways.*--dates"):
        opened(text)
    assert 1 / opened(text, dates="day-first").rate == pytest.approx(86_400, rel=1e-5)
    assert 1 / opened(text, dates="month-first").rate == pytest.approx(30.4 * 86_400, rel=0.01)


def test_a_date_far_down_the_file_settles_the_order(opened):
    mornings = (datetime(2024, 3, day, 9) for day in (5, 6, 13))
    moments = [morning + timedelta(seconds=s) for morning in mornings for s in range(7000)]
    for form in ("%d/%m/%Y %X", "%m/%d/%Y %X"):
        recording = opened(timed("date", [f"{moment:{form}}" for moment in moments]))
        assert recording.read().t[-1] == 8 * 86_400 + 6999


@pytest.mark.parametrize("rows", [2, 15_000, 30_000, 99_999])
def test_only_the_first_rows_are_used_on_request(rows, opened):
    recording = opened(timed("t,label", (f"{row / 50},a" for row in MANY)), rows=rows)
    read = recording.read()
    assert read.values[:, 0].tolist() == (MANY[:rows] + 0.5).tolist()
    assert recording.tally.rows == len(read.labels) == min(rows, 30_000)


def test_a_limit_is_shared_by_the_recordings_read_under_it(opened):
    limit = Limit(400)
    assert len(opened(PLAIN).read(limit=limit)) == len(opened(PLAIN).read(limit=limit)) == 60
    with pytest.raises(ModecastError, match="the limit is 400 values"):
        opened(PLAIN).read(limit=limit)


def test_dates_as_eight_digits(opened):
    days = [f"{START + timedelta(days=day):%Y%m%d}" for day in range(99)]
    assert np.diff(opened(timed("date", days)).read().t).tolist() == [86_400] * 98


def test_a_spreadsheets_day_numbers(opened):
    assert opened(timed("date", 45_000 + STEPS / 24).replace("ax", "load")).rate == pytest.approx(
        1 / 3600, rel=1e-5
    )


RANDOM = np.random.default_rng(1)
MANY = np.arange(30_000)
UNEVEN = {
    "jitter": (100, MANY / 100 + RANDOM.uniform(-0.003, 0.003, len(MANY))),
    "late stamps": (100, np.maximum.accumulate(MANY / 100 + 0.035 * (MANY % 97 == 5))),
    "whole milliseconds": (104, np.round(MANY / 104, 3)),
    "whole milliseconds, fast": (833, np.round(MANY / 833, 3)),
    "hundredths": (128, np.round(MANY / 128, 2)),
    "whole seconds": (51.2, np.floor(MANY / 51.2 + 0.4)),
    "packets": (100, MANY // 5 / 20 + MANY % 5 * 1e-4),
}


@pytest.mark.parametrize("clock", UNEVEN)
def test_uneven_times_are_not_gaps_but_a_gap_among_them_is(clock, opened):
    rate, times = UNEVEN[clock]
    for lost in (0, 500):
        kept = np.delete(times, np.s_[7000 : 7000 + lost])
        recording = opened(timed("t", kept.round(6)))
        rows = recording.read()
        assert recording.rate == pytest.approx(rate, rel=0.004)
        assert recording.tally.gaps == bool(lost)
        assert rows.filled.sum() == pytest.approx(lost, rel=0.01)
        assert np.array_equal(rows.values[~rows.filled, 0], np.arange(len(kept)) + 0.5)


@pytest.mark.parametrize("clock", ["t", "PacketCounter"])
def test_lost_samples_are_put_back_as_missing_across_blocks(clock, opened):
    kept = np.random.default_rng(2).random(60_000) > 0.05
    kept[[0, -1]] = True
    index = np.flatnonzero(kept)
    times = index / 100 if clock == "t" else (index + 40_000) % 2**16
    recording = opened(timed(clock, times), rate=100)
    rows = recording.read()
    assert np.array_equal(rows.filled, ~kept)
    assert np.array_equal(np.isnan(rows.values[:, 0]), ~kept)
    assert rows.t == pytest.approx(np.arange(60_000) / 100)


def test_a_huge_gap_is_cut_short(opened):
    recording = opened(timed("t", np.append(STEPS, STEPS + 10**12) / 50))
    rows = recording.read(stamps=True)
    assert (len(rows), recording.tally.lost) == (800 + 500, 10**12 - 400)
    assert rows.stamps[399:401] == ["7.98", ""]


def test_a_change_of_rate_is_reported(opened):
    recording = opened(timed("t", np.append(MANY[:13_000] / 50, 260 + MANY[:9000] / 200)))
    recording.read()
    assert "rate changes" in recording.warnings[0]


FIXED = "t,ax,ay\n" + "".join(
    f"{row / 50:.2f},{x:.4f},{y:.4f}\n" for row, (x, y, _) in enumerate(VALUES)
)


@pytest.mark.parametrize("cut", range(2, 19))
def test_a_cut_off_last_line_is_reported_and_left_out(cut, opened):
    recording = opened(FIXED[:-cut])
    assert np.array_equal(recording.read().values, VALUES[:59, :2])
    assert recording.warnings == ["line 61 is cut off, and is left out"]


def test_a_cut_off_gzip_file_gives_what_it_has(opened):
    recording = opened(gzip.compress(timed("t", MANY / 50).encode())[:-5000])
    values = recording.read().values[:, 0]
    assert len(values) > 25_000
    assert np.array_equal(values, np.arange(len(values)) + 0.5)
    assert f"line {len(values) + 2} is cut off" in recording.warnings[0]


@pytest.mark.parametrize("line", ["Sensor restarted", "Total,1,2,3"])
def test_a_stray_line_is_reported_and_left_out(line, opened):
    recording = opened(PLAIN + line + "\n")
    assert np.array_equal(recording.read().values, VALUES)
    assert "line 62" in recording.warnings[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1,2,a", "runs backwards"),
        ("500,oops,a", "'oops' in column 'ax' is not a number"),
        ("500,1_0,a", "not a number"),
        ("500", "has 1 cells"),
        ("500,1,a,b", "has 4 cells"),
        ('500,1,"a', "opens a quote"),
    ],
)
def test_a_fault_deep_in_a_file_names_its_line(line, words, opened):
    lines = ["title", "t,ax,label", *(f"{row / 50},0.5,a" for row in MANY)]
    lines[24_999] = line
    with pytest.raises(ModecastError, match=f"line 25000.*{words}"):
        opened("\n".join(lines) + "\n").read()


@settings(max_examples=300)
@given(
    st.sampled_from([PLAIN[:200], european(PLAIN)[:200], timed(*CLOCKS["day first"])[:300], ""]),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 30), st.text('019.,;:-e"\n\t #tx\0é'))),
)
def test_damage_gives_samples_or_a_plain_error(tmp_path_factory, text, edits):
    for place, length, insert in edits:
        text = text[:place] + insert + text[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(text, encoding="utf-8")
    with contextlib.suppress(ModecastError):
        recording = Recording(path)
        rows = recording.read()
        assert rows.values.shape == (len(rows), len(recording.channels))
        assert (np.diff(rows.t) >= 0).all()
