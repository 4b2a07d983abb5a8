"""On a board with a model of the healthy fan: hold a pin high while it runs in any other way."""

from machine import Pin

from modecast_device.app import App

alarm = Pin(15, Pin.OUT, value=0)


def changed(regime: int, name: str) -> None:
    # By id: a name is also lent to motions that are merely near, and novelty fades in seconds.
    is_faulty = regime not in healthy
    if is_faulty != alarm.value():
        alarm.value(is_faulty)
        print("ALARM" if is_faulty else "healthy again", f"at {app.index / app.source.rate:.1f} s")


app = App(on_regime=changed)
healthy = app.forecaster.regimes
app.run()
