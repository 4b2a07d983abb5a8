// The board's time. It runs `speed` times as fast as the host's; at speed 0, as fast as the host's.
const asleep = new Int32Array(new SharedArrayBuffer(4));

export class Clock {
  constructor(speed) {
    this.unpaced = speed === 0;
    this.speed = speed || 1;
    this.sleptMs = 0;
  }

  now() {
    return performance.now() * this.speed;
  }

  // In the host's milliseconds.
  sleep(ms) {
    const start = performance.now();
    Atomics.wait(asleep, 0, 0, ms);
    this.sleptMs += performance.now() - start;
  }

  busyMs() {
    return performance.now() - this.sleptMs;
  }
}
