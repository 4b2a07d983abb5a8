"""Host code that also runs under MicroPython, so that every runtime is driven alike."""
