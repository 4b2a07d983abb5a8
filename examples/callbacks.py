"""On a board: say when the motion changes, and when it is new."""

from modecast_device.app import App


def changed(regime: int, name: str) -> None:
    print("now", name or f"regime {regime}")


def surprised(novelty: float) -> None:
    print(f"something new: {novelty:.2f}")


App(on_regime=changed, on_novelty=surprised).run()
