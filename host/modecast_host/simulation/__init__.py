"""Replay recordings through the core, on either runtime."""
