"""On a board with a model: say what the wearer does, and for how long they did the last thing."""

from modecast_device.app import App

doing, since = "", 0


def changed(regime: int, name: str) -> None:
    global doing, since
    if name != doing:
        if doing:
            print(f"{doing} for {(app.index - since) / app.source.rate:.0f} s")
        print("now", name or "something unknown")
        doing, since = name, app.index


app = App(on_regime=changed)
app.run()
