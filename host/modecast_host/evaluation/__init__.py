"""How well a recording is forecast, beside what one would use instead."""
