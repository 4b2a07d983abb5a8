// The board's end of the port, which behaves like an RP2040's USB serial.
import { readSync, writeSync } from "node:fs";

const CTRL_C = 3;
const INPUT_BYTES = 512;
const OUTPUT_BYTES = 4096;
const WRITE_WAIT_MS = 500;
// At speed 0 the board outruns any host, so a full port is no sign of a host that has gone. The
// board first waits this long with its clock stopped.
const UNPACED_HOLD_MS = 20_000;

export class Serial {
  input = [];
  lastInputAt = 0;
  bytesSent = 0;
  bytesDropped = 0;
  noiseOut = null;
  noiseIn = null;
  // Returns whether it took the byte as an interrupt.
  intercept = () => false;
  whileBlocked = () => {};
  #output = [];
  #buffer = Buffer.alloc(INPUT_BYTES);
  #hostPresent = false;

  constructor(fd, clock) {
    this.fd = fd;
    this.clock = clock;
  }

  write(bytes) {
    for (const byte of bytes) this.#output.push(byte);
    if (this.#output.length >= OUTPUT_BYTES) this.flush();
  }

  print(text) {
    this.write(Buffer.from(text, "latin1"));
  }

  // A full input holds the host back, and Ctrl-C with it.
  receive() {
    const room = INPUT_BYTES - this.input.length;
    if (room <= 0) return;
    let count = 0;
    try {
      count = readSync(this.fd, this.#buffer, 0, room, null);
      this.#hostPresent = count > 0;
    } catch (error) {
      if (error.code !== "EAGAIN" && error.code !== "EIO") throw error;
      this.#hostPresent = error.code === "EAGAIN";
    }
    if (count) this.lastInputAt = performance.now();
    const bytes = this.#buffer.subarray(0, count);
    for (const byte of this.noiseIn?.spoil(bytes) ?? bytes) {
      if (this.intercept(byte)) this.input.length = 0;
      else this.input.push(byte);
    }
  }

  flush() {
    if (!this.#output.length) return;
    let rest = Buffer.from(this.noiseOut?.spoil(this.#output) ?? this.#output);
    this.#output = [];
    const holdMs = this.clock.unpaced ? UNPACED_HOLD_MS : 0;
    const patience = holdMs + WRITE_WAIT_MS;
    if (!this.#hostPresent) this.receive();
    for (let waited = 0; rest.length && this.#hostPresent && waited < patience; ) {
      const count = this.#send(rest);
      rest = rest.subarray(count);
      this.bytesSent += count;
      waited = count ? 0 : waited + 2;
      if (!count) {
        if (waited < holdMs) this.clock.hold(2);
        else this.clock.sleep(2);
        this.receive();
        this.whileBlocked();
      }
    }
    this.bytesDropped += rest.length;
  }

  #send(bytes) {
    try {
      return writeSync(this.fd, bytes);
    } catch (error) {
      if (error.code !== "EAGAIN" && error.code !== "EIO") throw error;
      return 0;
    }
  }
}

export class Noise {
  faults = 0;

  constructor(share, seed) {
    this.share = share;
    this.state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  }

  spoil(bytes) {
    const spoilt = [];
    for (const byte of bytes) {
      if (this.#random() >= this.share) {
        spoilt.push(byte);
        continue;
      }
      this.faults += 1;
      let other = byte ^ (1 + Math.floor(this.#random() * 255));
      // It would stop the board's program, in one run out of many. Send one to test that.
      if (other === CTRL_C) other |= 0x80;
      spoilt.push(...[[other], [], [other, byte]][Math.floor(this.#random() * 3)]);
    }
    return spoilt;
  }

  // Marsaglia's xorshift, as Math.random takes no seed.
  #random() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }
}
