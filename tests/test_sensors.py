"""The drivers, under MicroPython, against register-level models of the chips."""

from contextlib import contextmanager

import numpy as np
import pytest

from support import waves
from virtual_board import raw_repl, virtual_board, write_recording

# Each axis has its own level, so that shifted axes show.
MOTION = waves([0.7, 1.9], 40, channels=6, noise=0.01) + np.array([9, -20, 40, -5, 12, 25])
# Half a count at 16 g and 2000 degrees a second, and a little for 32-bit floats.
HALF_COUNT = np.array([0.0025] * 3 + [0.00063] * 3)
RATES = {"mpu6050": 50, "mpu6500": 50, "lsm6ds3": 52, "lsm6ds3tr-c": 52, "lsm6dsox": 52}
FAMILIES = ["mpu6050", "lsm6ds3", "lsm6dsox"]

_TOOLS = """
import sys, time
from machine import I2C
from modecast_device import sensors
i2c = I2C(0)
def take(count, source=None):
    readings = []
    while count:
        reading = (source or sensor).read()
        if reading is None:
            time.sleep_ms(2)
        else:
            readings.append(reading)
            count -= not isinstance(reading, int)
    return readings
def refusal(action, *arguments):
    try:
        action(*arguments)
    except sensors.SensorError as error:
        return str(error)
"""


@contextmanager
def bench(folder, sensor="mpu6050", values=MOTION, rate=None, find="50", **options):
    path = write_recording(folder / "motion.csv", values, rate or RATES.get(sensor, 50))
    with (
        virtual_board(folder, path, libraries=True, sensor=sensor, **options) as board,
        raw_repl(board) as repl,
    ):
        repl.exec(_TOOLS + (f"sensor = sensors.find(i2c, {find})" if find else ""))
        yield board, repl


def rows_of(readings):
    """Each sample's row of MOTION, which it must match, and the row that counting gives."""
    found, counted, count = [], [], 0
    for reading in readings:
        if isinstance(reading, int):
            assert reading > 0
            count += reading
            continue
        matches = (np.abs(MOTION - reading) <= HALF_COUNT).all(axis=1)
        assert matches.any(), reading
        found.append(int(matches.argmax()))
        counted.append(count)
        count += 1
    return np.array(found), np.array(counted)


def assert_every_loss_is_reported(readings):
    found, counted = rows_of(readings)
    assert (np.diff(counted) > 1).any()
    assert (np.diff(found)[np.diff(counted) == 1] % len(MOTION) == 1).all()


@pytest.mark.parametrize("sensor", RATES)
def test_each_chip_gives_the_motion_in_si_units(tmp_path, sensor):
    with bench(tmp_path, sensor) as (_, repl):
        assert (np.abs(repl.eval("take(200)") - MOTION[:200]) <= HALF_COUNT).all()
        name, rate, channels = repl.eval("(sensor.name, sensor.rate, sensor.channels)")
        assert sensor.startswith(name.lower().replace("mpu-", "mpu"))
        assert (rate, channels) == (RATES[sensor], ("ax", "ay", "az", "gx", "gy", "gz"))
        loaded = " ".join(repl.eval("list(sys.modules)"))
        assert ("sensors.mpu" in loaded) != ("sensors.lsm6ds" in loaded)

        repl.exec("sensor = sensors.find(i2c, 50, 3)")
        assert (np.abs(repl.eval("take(100)") - MOTION[:100, :3]) <= HALF_COUNT[:3]).all()
        assert repl.eval("(sensor.overflows, sensor.errors, sensor.stuck)") == (0, 0, False)


@pytest.mark.parametrize("sensor", RATES)
def test_an_overflow_is_a_gap_with_the_axes_in_order(tmp_path, sensor):
    with bench(tmp_path, sensor) as (board, repl):
        before = repl.eval("take(20)")
        board.overflow()
        assert_every_loss_is_reported(before + repl.eval("take(60)"))
        assert repl.eval("(sensor.overflows, sensor.errors)") == (1, 0)


@pytest.mark.parametrize("sensor", FAMILIES)
def test_a_failure_of_any_transfer_is_a_gap_with_the_axes_in_order(tmp_path, sensor):
    with bench(tmp_path, sensor) as (board, repl):
        readings = repl.eval("take(5)")
        for after, transfers in [(0, 1), (1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (2, 3)]:
            board.fail_i2c(transfers, after)
            readings += repl.eval("take(45)")
        assert_every_loss_is_reported(readings)
        assert repl.eval("sensor.errors") == 7


@pytest.mark.parametrize(("sensor", "stolen"), [("lsm6ds3", "0x3e, 4"), ("lsm6dsox", "0x78, 7")])
def test_a_fifo_that_slips_is_realigned(tmp_path, sensor, stolen):
    with bench(tmp_path, sensor) as (_, repl):
        before = repl.eval("take(8)")
        repl.exec(f"i2c.readfrom_mem(0x6a, {stolen})")
        assert_every_loss_is_reported(before + repl.eval("take(60)"))


def test_a_pause_that_fits_the_fifo_loses_nothing_and_a_longer_one_is_measured(tmp_path):
    with bench(tmp_path, "lsm6ds3", find=None, speed=4) as (_, repl):
        repl.exec(
            "sensor = sensors.find(i2c, 50); time.sleep(1); short = take(80)\n"
            "time.sleep(14); long = take(20)"
        )
        short, long = repl.eval("(short, long)")
    assert list(rows_of(short)[0]) == list(range(80))
    found, counted = rows_of(short + long)
    assert counted[-1] > 14 * 52
    assert counted[-1] == pytest.approx(found[-1], rel=0.05)


def test_a_long_pause_at_speed_0_loses_nothing(tmp_path):
    with bench(tmp_path, "mpu6500") as (_, repl):
        repl.exec("readings = take(32); time.sleep(1.2); readings += take(40)")
        assert np.array_equal(*rows_of(repl.eval("readings")))


@pytest.mark.parametrize("sensor", FAMILIES)
def test_a_sensor_that_loses_power_is_started_again(tmp_path, sensor):
    with bench(tmp_path, sensor) as (board, repl):
        readings = repl.eval("take(8)")
        board.connect_sensor(False)
        readings += repl.eval("[sensor.read(), time.sleep_ms(150) or sensor.read()]")
        assert all(isinstance(reading, int) for reading in readings[8:])
        board.connect_sensor(True)
        readings += repl.eval("take(8)")
        board.connect_sensor(True)  # unnoticed: it answers, but sleeps
        assert_every_loss_is_reported(readings + repl.eval("take(8)"))
        assert repl.eval("sensor.errors") == 2


def test_a_stuck_sensor_is_flagged_until_it_moves(tmp_path):
    with bench(tmp_path) as (board, repl):
        board.stick_sensor()
        assert not repl.eval("take(40) and sensor.stuck")
        assert repl.eval("take(30) and sensor.stuck")
        board.stick_sensor(False)
        assert not repl.eval("take(40) and sensor.stuck")


@pytest.mark.parametrize("chip_id", [0x72, 0x98])
def test_a_clone_works_at_the_second_address(tmp_path, chip_id):
    with bench(tmp_path, "mpu6500", chip_id=chip_id, address=0x69) as (_, repl):
        assert f"clone {chip_id:#x}" in repl.eval("sensor.name")
        assert np.array_equal(*rows_of(repl.eval("take(50)")))


@pytest.mark.parametrize(
    ("options", "arguments", "words"),
    [
        ({"sensor": "none"}, "50", "SDA and SCL"),
        ({"chip_id": 0xEA}, "50", "id 0xea at address 0x68"),
        ({"sensor": "lsm6dsox", "chip_id": 0x70}, "50", "id 0x70 at address 0x6a"),
        ({}, "2000", "4 to 1000 Hz"),
        ({"sensor": "lsm6ds3"}, "0", "12.5 to 833 Hz"),
        ({}, "50, 4", "3 or 6"),
    ],
)
def test_find_says_what_is_wrong(tmp_path, options, arguments, words):
    with bench(tmp_path, find=None, **options) as (_, repl):
        assert words in repl.eval(f"refusal(sensors.find, i2c, {arguments})")


@pytest.mark.parametrize("rate", [25, 200])
def test_a_recording_is_resampled_looped_and_filled_out(tmp_path, rate):
    t = np.arange(2 * rate) / rate
    values = np.column_stack([np.sin(np.pi * t), np.cos(np.pi * t), t * 0 + 1000])
    values[5, 2] = np.nan
    with bench(tmp_path, values=values, rate=rate) as (_, repl):
        samples = np.array(repl.eval("take(250)"))
        assert not repl.eval("sensor.stuck")
    assert samples[:, 0] == pytest.approx(np.sin(np.pi * np.arange(250) / 50), abs=0.03)
    assert samples[:, 2] == pytest.approx(16 * 9.80665, abs=0.01)  # clipped
    assert 0 < samples[:, 3:].std() < 0.01


_OTHER_DRIVERS = """
from modecast_device.sensors.polled import Polled
import struct
class Stock:
    broken = False
    def _axes(self, register, per_unit):
        if self.broken:
            raise OSError(5)
        return [n / per_unit for n in struct.unpack(">3h", i2c.readfrom_mem(0x68, register, 6))]
    def accel(self): return self._axes(0x3B, 2048)
    def gyro(self): return self._axes(0x43, 16.4)
class Properties:
    acceleration = (1.0, 2.0, 3.0)
for register, value in ((0x19, 19), (0x1A, 4), (0x1B, 0x18), (0x1C, 0x18), (0x6B, 1)):
    i2c.writeto_mem(0x68, register, bytes([value]))
"""


def test_polling_another_driver(tmp_path):
    with bench(tmp_path, find=None) as (_, repl):
        repl.exec(_OTHER_DRIVERS + "stock = Stock(); sensor = Polled(stock, 50)")
        samples = [each for each in repl.eval("take(10)") if not isinstance(each, int)]
        assert np.mean(samples, axis=0) == pytest.approx(MOTION.mean(axis=0), abs=2)

        repl.exec("take(1); time.sleep_ms(200); late = sensor.read(); sensor.read()")
        assert repl.eval("late") >= 9
        repl.exec("stock.broken = True; time.sleep_ms(30)")
        assert repl.eval("(sensor.read() > 0, sensor.errors)") == (True, 1)

        repl.exec("sensor = Polled(Properties(), 25)")
        assert repl.eval("(take(27)[-1], sensor.stuck)") == ((1, 2, 3), True)
        repl.exec("sensor = Polled(lambda: [20.5], 100, names=['heat'])")
        assert repl.eval("(take(1)[-1], sensor.channels)") == ((20.5,), ("heat",))
        assert "accel()" in repl.eval("refusal(Polled, object(), 50)")
        assert "names" in repl.eval("refusal(Polled, lambda: [1, 2], 50)")


def test_replaying_a_file(tmp_path):
    put = {
        "walk.csv": '\ufefft,"AX",ü,label\r\n0,1.5,2,a\r\n\r\n1,x,4,b\r\n2,-5e-1,6,c\r\n3,7',
        "hole.csv": "a,b\n1,\n",
        "bare.csv": "1,2\n3,4\n",
        "semicolons.csv": "a;b\n1;2\n",
        "titled.csv": "Report,\n,\na,b\n1,2\n",
        "long.csv": "a\n1\n" + "9" * 5000 + "\n2\n",
    }
    with bench(tmp_path, find=None, put=put) as (_, repl):
        repl.exec("from modecast_device.sensors.replay import Replay")
        repl.exec("sensor = Replay('walk.csv', 200)")
        assert repl.eval("take(3)") == [[1.5, 2], 1, [-0.5, 6], 1, [1.5, 2]]
        assert repl.eval("(sensor.channels, sensor.errors)") == (("ax", "ü"), 2)
        assert repl.eval("str(take(1, Replay('hole.csv', 200)))") == "[[1.0, nan]]"
        assert repl.eval("take(2, Replay('long.csv', 200))") == [[1], 1, [2]]
        assert "copy it" in repl.eval("refusal(Replay, 'absent.csv', 50)")
        for name in ("bare.csv", "semicolons.csv", "titled.csv"):
            assert "a row of names" in repl.eval(f"refusal(Replay, {name!r}, 50)")


def test_a_loggers_order_and_units_are_converted_and_clipping_is_named(tmp_path, caplog):
    names = [f"Gyroscope {axis} (deg/s)" for axis in "XYZ"] + [f"Acc {axis} (g)" for axis in "XYZ"]
    rows = "".join(f"{row / 50},180,-90,5000,1,2,{row % 2}\n" for row in range(100))
    (tmp_path / "logger.csv").write_text(",".join(["time", *names]) + "\n" + rows)
    with (
        virtual_board(tmp_path, tmp_path / "logger.csv", libraries=True) as board,
        raw_repl(board) as repl,
    ):
        repl.exec(_TOOLS)
        (sample,) = repl.eval("take(1, sensors.find(i2c, 50))")
    assert sample[:5] == pytest.approx([9.807, 19.613, 0, np.pi, -np.pi / 2], abs=0.005)
    assert "clip 'Gyroscope Z (deg/s)';" in caplog.text
