"""One self-contained HTML page on how a recording is forecast."""
