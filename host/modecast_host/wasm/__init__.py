"""The WebAssembly build of MicroPython with ulab, run under Node."""
