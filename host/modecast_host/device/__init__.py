"""Work with a board over its serial port."""
