"""The PC side of modecast: recordings, simulation, benchmarks and the command line."""
