// One life of the interpreter, from a reset to the next, wired to the board's hardware.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { Collector, findCallDepth, noteSafeStack } from "./collector.mjs";
import { errnoOf } from "./flash.mjs";
import { connectStdio, openFile } from "./streams.mjs";

const TICKS_PERIOD = 2 ** 30;
// What mpy-cross makes of `__import__("shapes").note()`: importing bytecode is a shape of its own.
const COMPILED_NOTE = "4d06001f050008632e7079000f0c73686170657300086e6f746500145f5f696d706f72745f5f00810008020111041002340114033600595163";
let calibrated = false;

// The build's registry would free a dead interpreter's objects inside the next one.
globalThis.FinalizationRegistry = class {
  register() {}
};

export class Interpreter {
  #captured = null;
  #runScript = null;
  #toSkip = 0;
  #interrupted = false;

  static async start(board) {
    const folder = board.settings.package;
    const { loadMicroPython } = await import(pathToFileURL(join(folder, "micropython.mjs")));
    const load = async () => {
      const url = join(folder, "micropython-ulab.wasm");
      return new Interpreter(board, await loadMicroPython({ url, heapsize: 2 << 20, pystack: 8192 }));
    };
    if (!calibrated) (await load()).#calibrate();
    const interpreter = await load();
    const start = interpreter.python.pyimport("port.start");
    interpreter.#runScript = start.run_script;
    start.install();
    return interpreter;
  }

  constructor(board, python) {
    this.board = board;
    this.python = python;
    this.module = python._module;
    this.collector = new Collector(this.module, board.clock);
    this.startedAt = board.clock.now();
    for (const folder of ["port", "port/chips"]) {
      python.FS.mkdirTree(`/lib/${folder}`);
      const source = new URL(`../${folder}/`, import.meta.url);
      for (const name of readdirSync(source).filter((name) => name.endsWith(".py"))) {
        python.FS.writeFile(`/lib/${folder}/${name}`, readFileSync(new URL(name, source)));
      }
    }
    const bufferFd = connectStdio(python.FS, () => this.#inputByte(), (bytes) => this.#send(bytes));
    python.registerJsModule("hardware", this.#hardware(bufferFd));
  }

  runScript(path) {
    try {
      this.#runScript(path);
    } catch (error) {
      // A Ctrl-C that came just as the script ended.
      if (error.type !== "KeyboardInterrupt") throw error;
    }
  }

  // Takes a byte from the port as Ctrl-C, if a script is running.
  intercept(byte) {
    if (byte !== this.module._mp_hal_get_interrupt_char()) return false;
    this.interrupt();
    return true;
  }

  interrupt() {
    this.module._mp_sched_keyboard_interrupt();
    this.#interrupted = true;
  }

  nextByte() {
    const { input } = this.board.serial;
    if (!input.length) this.board.wait(Infinity, () => input.length);
    this.#interrupted = false;
    return input.shift();
  }

  // Returns what `action` printed, in place of sending it.
  quietly(action) {
    this.#captured = [];
    action();
    const text = Buffer.from(this.#captured).toString("latin1");
    this.#captured = null;
    return text;
  }

  skipOutput(count) {
    this.#toSkip = count;
  }

  #send(bytes) {
    if (this.#captured) {
      this.#captured.push(...bytes);
      return;
    }
    const skipped = Math.min(this.#toSkip, bytes.length);
    this.#toSkip -= skipped;
    this.board.attendIfDue();
    this.board.serial.write(bytes.slice(skipped));
  }

  #inputByte() {
    const { input } = this.board.serial;
    this.#interrupted = false;
    if (!input.length) this.board.wait(Infinity, () => input.length || this.#interrupted);
    return this.#interrupted ? null : input.shift();
  }

  #hardware(bufferFd) {
    const { board, module } = this;
    // Every call that a loop might make is a chance for input, faults and the collector.
    const attentive = (action) => (...parameters) => {
      this.#interrupted = false;
      this.collector.collectIfDue();
      board.attendIfDue();
      return action(...parameters);
    };
    return {
      ...board.settings,
      motion: openFile(this.python.FS, board.motion),
      rom: board.rom && openFile(this.python.FS, board.rom),
      resetCause: board.resetCause,
      noteSafeStack,
      collect: attentive(() => this.collector.collect()),
      reset: (cause) => board.reset(cause),
      feedWatchdog: attentive((ms) => board.feedWatchdog(ms)),
      microseconds: attentive(() => Math.floor((board.clock.now() - this.startedAt) * 1000) % TICKS_PERIOD),
      milliseconds: () => board.clock.now(),
      pause: attentive((ms, untilInput) =>
        board.wait(ms, () => this.#interrupted || (untilInput && board.serial.input.length))),
      inputWaiting: attentive(() => board.serial.input.length),
      takeSensorOrders: attentive(() =>
        board.sensorOrders.length ? JSON.stringify(board.sensorOrders.splice(0)) : ""),
      reportRow: (row) => void (board.row = row),
      flash: (action, path, argument) => JSON.stringify(this.#flash(action, path, argument)),
      // A file object is its type, then its descriptor.
      bindBuffers: (...objects) => objects.forEach((at) => module.setValue(at + 4, bufferFd, "i32")),
    };
  }

  #flash(action, path, argument) {
    try {
      const result = this.board.flash[action](path, argument) ?? null;
      return action === "open" ? openFile(this.python.FS, result) : result;
    } catch (error) {
      return -errnoOf(error);
    }
  }

  #calibrate() {
    findCallDepth(this.python);
    this.python.FS.writeFile("/lib/compiled.mpy", Buffer.from(COMPILED_NOTE, "hex"));
    this.python.runPython("from port import shapes");
    this.python.registerJsModule("shapes", this.python.pyimport("port.shapes"));
    this.python.runPython("import compiled");
    this.python.pyimport("port.shapes").note("as a script is run");
    const typed = "shapes.run()\r\x05shapes.run()\x04\x01shapes.run()\x04";
    this.quietly(() => {
      this.python.replInit();
      for (const byte of Buffer.from(typed)) this.python.replProcessChar(byte);
    });
    calibrated = true;
  }
}
