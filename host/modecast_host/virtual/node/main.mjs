// The board: its hardware, which outlives resets, and the orders that ../board.py sends.
import { fstatSync, openSync, readSync, writeSync } from "node:fs";

import { Clock } from "./clock.mjs";
import { Flash } from "./flash.mjs";
import { Interpreter } from "./interpreter.mjs";
import { startNudging } from "./nudge.mjs";
import { serveRepl } from "./repl.mjs";
import { Noise, Serial } from "./serial.mjs";

// As in ../port/machine.py.
const [POWER_ON, HARD, WATCHDOG, SOFT] = [1, 2, 3, 5];
const ATTEND_EVERY_MS = 2;
// A thread that never returns to the event loop has to poll: often while a host is talking.
const [TALKING_NAP_MS, QUIET_NAP_MS, TALKING_FOR_MS] = [0.25, 20, 30];

// Thrown through the interpreter, which is then dropped, so no `finally` of a script runs.
class Reset {
  constructor(cause) {
    this.cause = cause;
  }
}

function hostFile(path, mode) {
  const fd = openSync(path, mode);
  return {
    size: () => fstatSync(fd).size,
    read: (bytes, at) => readSync(fd, bytes, 0, bytes.length, at),
    write: (bytes, at) => writeSync(fd, bytes, 0, bytes.length, at),
  };
}

class Board {
  resetCause = POWER_ON;
  // For ../port/bus.py, which reports how far the recording has played.
  sensorOrders = [];
  row = 0;
  #lastingFaults = new Map();
  #interpreter = null;
  #counts = { boots: 0, power_cuts: 0, watchdog_resets: 0 };
  #watchdogAt = Infinity;
  #attendedAt = 0;
  #nudges = startNudging(() => this.#attendInsideScript());
  #overdueReset = null;
  #orders = "";
  #buffer = Buffer.alloc(1 << 16);

  constructor(settings) {
    this.settings = settings;
    this.clock = new Clock(settings.speed);
    this.serial = new Serial(settings.serial, this.clock);
    this.serial.whileBlocked = () => this.#interpreter && this.#obey();
    this.flash = new Flash(settings.files, () => this.reset(POWER_ON));
    this.motion = hostFile(settings.motion, "r");
    this.rom = settings.rom && hostFile(settings.rom, "r+");
    // The interpreter's own ticks and calendar come from here.
    const epoch = Date.now();
    Date.now = () => Math.floor(epoch + this.clock.now());
  }

  async run() {
    const repl = { raw: false };
    let crashed = false;
    for (;;) {
      const interpreter = (this.#interpreter = await Interpreter.start(this));
      this.serial.intercept = (byte) => interpreter.intercept(byte);
      this.#counts.boots += 1;
      try {
        if (!crashed) interpreter.runScript("boot.py");
        if (!crashed && !repl.raw) interpreter.runScript("main.py");
        serveRepl(interpreter, this.serial, repl);
        this.reset(SOFT);
      } catch (error) {
        crashed = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
        if (!crashed && !(error instanceof Reset)) throw error;
        if (crashed) this.serial.print(`\r\nThe interpreter crashed: ${error.message}\r\n`);
        this.#shutDown(error.cause ?? HARD);
        repl.raw &&= error.cause === SOFT;
      }
    }
  }

  reset(cause) {
    throw new Reset(cause);
  }

  feedWatchdog(ms) {
    this.#watchdogAt = this.clock.now() + ms;
  }

  // For `ms` of the board's time, or until `done`.
  wait(ms, done) {
    const end = this.clock.now() + ms;
    while (!done() && this.clock.now() < end) {
      this.#attend();
      if (done()) return;
      const quiet = performance.now() - this.serial.lastInputAt;
      const nap = quiet < TALKING_FOR_MS ? TALKING_NAP_MS : Math.min(QUIET_NAP_MS, quiet / 10);
      this.clock.sleep(Math.min(nap, Math.max(0, end - this.clock.now()) / this.clock.speed));
    }
  }

  attendIfDue() {
    const due = performance.now() - this.#attendedAt >= ATTEND_EVERY_MS;
    if (due || this.#overdueReset) this.#attend();
  }

  // Nothing can be thrown through the script from here, so a reset first has to interrupt it.
  #attendInsideScript() {
    try {
      this.#attend();
    } catch (error) {
      if (!(error instanceof Reset)) throw error;
      this.#overdueReset = error;
      this.#interpreter.interrupt();
    }
  }

  #attend() {
    if (!this.#interpreter) return;
    if (this.#overdueReset) throw this.#overdueReset;
    this.#nudges.postpone();
    this.serial.flush();
    this.serial.receive();
    this.#obey();
    if (this.clock.now() > this.#watchdogAt) this.reset(WATCHDOG);
    this.#attendedAt = performance.now();
  }

  #shutDown(cause) {
    this.#interpreter = this.#overdueReset = null;
    this.serial.intercept = () => false;
    this.flash.closeAll();
    this.sensorOrders = [...this.#lastingFaults.values(), ...this.sensorOrders];
    this.row = 0;
    if (cause === SOFT) this.serial.print("MPY: soft reboot\r\n");
    this.serial.flush();
    if (cause === SOFT) return;
    this.resetCause = cause;
    this.serial.input.length = 0;
    this.#watchdogAt = Infinity;
    if (cause === WATCHDOG) this.#counts.watchdog_resets += 1;
    if (cause === POWER_ON) this.#counts.power_cuts += 1;
  }

  #obey() {
    try {
      const count = readSync(this.settings.orders, this.#buffer);
      // The host has gone. An orderly exit would wait for the inspector session.
      if (!count) process.kill(process.pid, "SIGKILL");
      this.#orders += this.#buffer.toString("latin1", 0, count);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
    if (!this.#orders.endsWith("\n")) return;
    const [name, ...parameters] = JSON.parse(this.#orders);
    this.#orders = "";
    try {
      this.#actions[name](...parameters);
    } finally {
      writeSync(1, `${JSON.stringify(this.#status())}\n`);
    }
  }

  #actions = {
    status: () => {},
    reset: () => this.reset(HARD),
    cutPower: (atWrite) => {
      if (!atWrite) this.reset(POWER_ON);
      this.flash.cutAtWrite = this.flash.writes + atWrite;
    },
    keepPower: () => (this.flash.cutAtWrite = Infinity),
    sensor: (lasts, ...order) => {
      this.sensorOrders.push(order);
      if (lasts) this.#lastingFaults.set(order[0], order);
    },
    addNoise: (share, seed, inbound) => {
      this.serial.noiseOut = new Noise(share, seed);
      this.serial.noiseIn = inbound ? new Noise(share, seed + 1) : null;
    },
    emit: (bytes) => this.serial.write(bytes),
  };

  #status() {
    const { user, system } = process.cpuUsage();
    return {
      ...this.#counts,
      writes: this.flash.writes,
      row: this.row,
      bytes_sent: this.serial.bytesSent,
      bytes_dropped: this.serial.bytesDropped,
      noise_faults: this.serial.noiseOut?.faults ?? 0,
      collections: this.#interpreter.collector.collections,
      memory_bytes: this.#interpreter.module.HEAPU8.length,
      cpu_seconds: (user + system) / 1e6,
    };
  }
}

// Each poll that finds nothing throws, and a trace would be most of its cost.
Error.stackTraceLimit = 0;
await new Board(JSON.parse(process.argv[2])).run();
