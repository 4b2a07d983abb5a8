"""Play a CSV file on the board, a row at a time, in place of a sensor."""

from .pace import Pace
from .source import AXES, UNITS, SensorError, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .source import Reading

_NOT_CHANNELS = ("", "t", "time", "timestamp", "seconds", "label")
_LONGEST_LINE = 1024


class Replay(Source):
    """Starts again after the last row. A row that cannot be read is an error and a gap."""

    def __init__(self, path: str, rate: float) -> None:
        super().__init__("replay of " + path, rate, 0)
        try:
            self._file = open(path, "rb")  # noqa: SIM115
        except OSError:
            raise SensorError(f"cannot open {path}: copy it to the board") from None
        try:
            header = self._line().decode().lstrip("\ufeff")
        except UnicodeError:
            header = ""
        names = [name.strip().strip('"') for name in header.split(",")]
        self._width = len(names)
        self._columns = [i for i, name in enumerate(names) if name.lower() not in _NOT_CHANNELS]
        names = [name.lower() if name.lower() in AXES else name for name in names]
        self.channels = tuple(names[i] for i in self._columns)
        self.units = tuple(UNITS[AXES.index(n)] if n in AXES else "" for n in self.channels)
        self._start = self._file.tell()
        if not self._columns or self._parse(header.encode()) or not self._parse(self._line()):
            self.close()
            raise SensorError(
                f"{path} must be UTF-8 text with commas: a row of names, then rows of numbers"
            )
        self._file.seek(self._start)
        self._pace = Pace(rate)
        self._owed = 0

    def read(self) -> "Reading":
        self._owed += self._pace.due()
        if not self._owed:
            return None
        self._owed -= 1
        line = self._line()
        if not line:
            self._file.seek(self._start)
            line = self._line()
        sample = self._parse(line)
        if sample:
            return sample
        self.errors += 1
        return 1

    def close(self) -> None:
        self._file.close()

    def _line(self) -> bytes:
        """The next line that is not blank, or nothing at the end."""
        while True:
            line = self._file.readline(_LONGEST_LINE)
            if len(line) == _LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(_LONGEST_LINE)
                return b"\xff"  # neither a name nor a number
            if not line or line.strip(b", \t\r\n"):
                return line

    def _parse(self, line: bytes) -> "list[float] | None":
        cells = line.split(b",")
        if len(cells) != self._width:
            return None
        try:
            return [float(cells[i].strip().strip(b'"') or b"nan") for i in self._columns]
        except ValueError:
            return None
