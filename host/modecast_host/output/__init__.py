"""How results leave the program: the console, files, CSV and pictures."""
