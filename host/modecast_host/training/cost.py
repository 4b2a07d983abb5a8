"""What a network adds on a board, estimated from its sizes."""

from typing import Any

from modecast.covariates import INPUTS, OWN_COVARIATES, step_samples
from modecast.plan import Plan
from modecast.trained import float_count

# Fitted to counts on an emulated Cortex-M4F with 32-bit floats and 128 kB of heap.
_FIXED_BYTES = 7400
_PER_SAMPLE, _PER_SAMPLE_AND_CHANNEL = 58_500, 1800
_PER_STEP, _PER_PRODUCT = 396_000, 62


def board_cost(network: dict[str, Any], plan: Plan) -> dict[str, Any]:
    """The extra bytes of heap, code included, and the mean extra instructions per sample."""
    hidden, states, channels = network["hidden"], network["states"], plan.channels
    rows = hidden + states * (states + 1) + OWN_COVARIATES + 2 * plan.pending + 55
    floats = float_count(network) + rows * channels + states**2 * 3 // 2
    products = channels * (hidden * (OWN_COVARIATES + hidden + states + INPUTS) + 2 * states**3)
    step = _PER_STEP + _PER_PRODUCT * products
    sample = _PER_SAMPLE + _PER_SAMPLE_AND_CHANNEL * channels
    return {
        "channels": channels,
        "rate": plan.rate,
        "bytes": round(_FIXED_BYTES + 4 * floats, -2),
        "instructions": round(sample + step // step_samples(plan), -3),
    }
