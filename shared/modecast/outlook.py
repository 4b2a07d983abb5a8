"""What is worked out only on request: the whole path, and the modes."""

from .arrays import Array, const, floats, np, store, total, zeros
from .gaps import next_sample
from .modes import Mode, modes_of
from .parts import Parts
from .plan import SPARE_ROWS

# The one-step operator is best nearby; by now the analogs have taken their full share.
_HANDOVER_SECONDS = const(0.15)


def path(parts: Parts) -> Array:
    """Roll the one-step operator forward, mix in the analogs, and bend it to the forecast."""
    plan, level, analogs = parts.plan, parts.live.level, parts.analogs
    horizon = plan.horizon
    rows = zeros(horizon, plan.channels)
    if parts.bridge.absent == parts.bridge.everything:
        return rows + level
    rollout = parts.embedding.copy(plan)
    weights = parts.shared.fit_step()
    if analogs:
        shares = np.maximum(parts.combiner.shares[2:4], 0.0)
        shares *= 1 / max(1.0, float(total(shares)))
        handover = min(horizon, _HANDOVER_SECONDS * plan.pace)
    for step in range(1, horizon + 1):
        row = next_sample(rollout, weights, parts.scale)
        rollout.push(row)
        if analogs:
            mix = shares * min(1.0, step / handover)
            followed = analogs.path(mix, max(1, step * plan.horizon_rows // horizon))
            row += followed - (row - level) * float(total(mix))
        store(rows[step - 1], row)
    bend = floats([[(step / horizon) ** 4] for step in range(1, horizon + 1)])
    rows += bend * (parts.live.forecast - rows[-1])
    store(rows[-1], parts.live.forecast)
    return rows


def modes(parts: Parts, slot: int) -> "list[Mode]":
    plan, bank, bridge, history = parts.plan, parts.bank, parts.bridge, parts.history
    count = bank.regimes[slot].responses
    response = bank.responses[slot] * float(count) if count else 0.0
    # The ring offers many more moments than the regime has kept from the same stretch.
    spare = history.spare_rows(
        max(bank.rows_held(), 0 if count else plan.response_rows + SPARE_ROWS)
    )
    if slot == bank.current and spare > 0 and bridge.absent != bridge.everything:
        weights = bank.response_weights(parts.scale.variance, bridge.patchy)
        recent, moments = history.recent_response(spare, bank.mean(slot), weights)
        response = recent + response
        count += moments
    if not count:
        return []
    deviation = (float(total(bank.variance(slot))) / plan.channels) ** 0.5
    return modes_of(response * (1 / count), plan, deviation)
