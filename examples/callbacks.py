"""Say when the motion changes. Copy this to a flashed board as main.py."""

from modecast_device.app import App


def changed(regime: int, name: str) -> None:
    print("now", name or f"regime {regime}")


def surprised(novelty: float) -> None:
    print(f"something new: {novelty:.2f}")


App(on_regime=changed, on_novelty=surprised).run()
