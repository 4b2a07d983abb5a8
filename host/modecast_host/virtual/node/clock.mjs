// The board's time. It runs `speed` times as fast as the host's; at speed 0, as fast as the host's.
// It stands still while the host gives the board no processor, so that a busy or suspended
// computer makes the board slower, and never fills its FIFO or fires its watchdog.
const CHECK_EVERY_MS = 5;
// Shorter delays are left in, as every sleep ends a little late.
const STALL_MS = 20;
const asleep = new Int32Array(new SharedArrayBuffer(4));

function processorMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export class Clock {
  #sleptMs = 0;
  #stoppedMs = 0;
  #readAt = performance.now();
  #checkedAt = this.#readAt;
  // Processor time at the last check, less the sleep asked for since.
  #accountedMs = processorMs();

  constructor(speed) {
    this.unpaced = speed === 0;
    this.speed = speed || 1;
  }

  now() {
    const host = performance.now();
    if (host - this.#checkedAt >= CHECK_EVERY_MS) {
      const used = processorMs();
      const missing = host - this.#checkedAt - (used - this.#accountedMs);
      const stall = Math.min(missing, host - this.#readAt);
      if (stall > STALL_MS) this.#stoppedMs += stall;
      [this.#checkedAt, this.#accountedMs] = [host, used];
    }
    this.#readAt = host;
    return (host - this.#stoppedMs) * this.speed;
  }

  // In the host's milliseconds.
  sleep(ms) {
    this.#accountedMs -= ms;
    this.#wait(ms);
  }

  // A sleep that the board does not notice.
  hold(ms) {
    this.now();
    this.#wait(ms);
    const host = performance.now();
    this.#stoppedMs += host - this.#readAt;
    [this.#readAt, this.#checkedAt, this.#accountedMs] = [host, host, processorMs()];
  }

  busyMs() {
    return performance.now() - this.#sleptMs;
  }

  #wait(ms) {
    const start = performance.now();
    Atomics.wait(asleep, 0, 0, ms);
    this.#sleptMs += performance.now() - start;
  }
}
