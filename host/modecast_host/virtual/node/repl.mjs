// Feeds the interpreter's own REPL, and adds raw-paste mode, which this build cannot do itself.
const [CTRL_A, CTRL_B, CTRL_C, CTRL_D, CTRL_E] = [1, 2, 3, 4, 5];
const PASTE_REQUEST = String([CTRL_E, "A".charCodeAt(0), CTRL_A]);
const WINDOW = 256;

// Returns at a soft reset. `state.raw` outlives it, as on a board.
export function serveRepl(interpreter, serial, state) {
  const { python } = interpreter;
  if (state.raw) {
    interpreter.quietly(() => python.replInit());
    enter(CTRL_A);
  } else {
    python.replInit();
  }
  let recent = [];
  for (;;) {
    const byte = interpreter.nextByte();
    recent = [...recent.slice(-2), byte];
    const pasting = state.raw && String(recent) === PASTE_REQUEST;
    if (pasting ? paste() : enter(byte)) return;
  }

  function enter(byte) {
    if (byte === CTRL_B) state.raw = false;
    if (byte !== CTRL_A) return python.replProcessChar(byte);
    const reply = interpreter.quietly(() => python.replProcessChar(byte));
    state.raw ||= reply.includes("raw REPL");
    serial.print(reply);
    return 0;
  }

  function paste() {
    python.replProcessChar(CTRL_C); // forget the request
    serial.print("R\x01");
    serial.write([WINDOW & 0xff, WINDOW >> 8, CTRL_A]);
    for (let count = 1; ; count++) {
      const byte = interpreter.nextByte();
      if (byte === CTRL_C) {
        python.replProcessChar(CTRL_C);
        serial.print("\x04\x04KeyboardInterrupt: \r\n\x04>");
        return 0;
      }
      if (byte === CTRL_D) break;
      python.replProcessChar(byte);
      if (count % WINDOW === 0) serial.write([CTRL_A]);
    }
    serial.write([CTRL_D]);
    python.replProcessChar(10); // an empty paste is not a soft reset
    interpreter.skipOutput("OK".length);
    return python.replProcessChar(CTRL_D);
  }
}
