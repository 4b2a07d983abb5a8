"""On a board: forecast in one task, and do something else in another."""

import asyncio

from modecast_device.app import App

app = App(on_regime=lambda regime, name: print("now", name or f"regime {regime}"))


async def main() -> None:
    sampling = asyncio.create_task(app.run_async())
    while not sampling.done():
        await asyncio.sleep(2)
        print(f"novelty {app.forecaster.novelty:.2f} after {app.index} samples")


asyncio.run(main())
