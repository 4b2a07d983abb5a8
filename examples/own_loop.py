"""On a board: keep a loop of your own, as `step` never waits."""

import time

from modecast_device.app import App

app = App(horizon=10)
shown = 0
while True:
    if not app.step():
        time.sleep_ms(5)
    if app.index - shown >= 250:
        shown = app.index
        print("main frequencies:", [mode.frequency for mode in app.forecaster.modes()[:2]])
