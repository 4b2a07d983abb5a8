"""Train a deep state-space model. Only `objective`, `weights` and `descent` import JAX."""
