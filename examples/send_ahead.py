"""On a board flashed with `--horizon 100ms`: send each forecast in place of its sample."""

from modecast_device.app import App


def send(sample: "list[float]", forecast: "list[float]") -> None:
    # A radio's or a socket's write goes here.
    print("ahead", *(f"{value:.2f}" for value in forecast))


App(on_sample=send).run()
