"""Register-level models of the sensors: what a driver gets wrong comes out wrong."""
