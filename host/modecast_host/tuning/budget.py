"""What a board can afford, and what a plan costs on one."""

from dataclasses import dataclass

from modecast.plan import Plan

# Flash wait states and loads; an assumption, as an emulator counts only instructions.
CYCLES_PER_INSTRUCTION = 1.5


def instructions_per_sample(plan: Plan) -> int:
    """The mean on a Cortex-M4F: a fit to 24 plans on an emulated one, each within 13%."""
    per_sample = 23_000 + (27_200 if plan.decimation > 1 else 0)
    per_row = 39_100
    per_cycle = 167_000 + (16_100 * plan.channels + 637 * plan.lags if plan.analogs else 0)
    per_lesson = 55_200 * plan.channels
    return round(
        per_sample
        + per_row / plan.decimation
        + per_cycle / plan.cycle
        + per_lesson / plan.lesson_period
    )


@dataclass(frozen=True)
class Budget:
    """`memory` is bytes for the state; `cpu_share` is of a clock of `mhz`. None: no limit."""

    memory: int | None = None
    mhz: float | None = None
    cpu_share: float = 0.5

    def load(self, plan: Plan) -> float | None:
        """The share of the processor that a plan takes."""
        cycles = instructions_per_sample(plan) * CYCLES_PER_INSTRUCTION * plan.rate
        return cycles / (self.mhz * 1e6) if self.mhz else None

    def objection(self, plan: Plan) -> str | None:
        """Why a plan does not fit, if it does not."""
        if self.memory is not None and plan.state_bytes > self.memory:
            return f"{plan.state_bytes:,} bytes, over the {self.memory:,} allowed"
        if (load := self.load(plan)) and load > self.cpu_share:
            return f"about {load:.0%} of {self.mhz:g} MHz, over the {self.cpu_share:.0%} allowed"
        return None
