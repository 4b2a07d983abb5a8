"""The best settings for a recording, within a board's memory and time."""
