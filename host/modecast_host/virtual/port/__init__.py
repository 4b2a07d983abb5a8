"""Runs under MicroPython: what a board's port has and the WebAssembly build lacks.

`hardware` is the Node side, in ../node/interpreter.mjs.
"""
