// The recording, in a loop, at whatever rate the chip asks for.
import { readFileSync } from "node:fs";

const AXES = 6;

export class Motion {
  row = 0;
  stuck = false;
  #last = null;

  constructor(path, rate) {
    const bytes = readFileSync(path);
    this.values = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    this.rows = this.values.length / AXES;
    this.rate = rate;
  }

  // In m/s² and rad/s. A slower chip averages the rows that it spans, as its filter would.
  next(chipRate) {
    const step = this.#step(chipRate);
    if (!this.stuck || !this.#last) {
      const points = Math.max(1, Math.round(step));
      this.#last = new Array(AXES).fill(0);
      for (let point = 0; point < points; point++) {
        this.#add(this.row + (point * step) / points, 1 / points);
      }
    }
    this.row += step;
    return this.#last;
  }

  skip(samples, chipRate) {
    this.row += samples * this.#step(chipRate);
  }

  // A rate measured from rounded times is a little off, and should not blur every row.
  #step(chipRate) {
    const step = this.rate / chipRate;
    return Math.abs(step - 1) < 1e-3 ? 1 : step;
  }

  #add(row, weight) {
    const whole = Math.floor(row);
    const before = (whole % this.rows) * AXES;
    const after = ((whole + 1) % this.rows) * AXES;
    for (let axis = 0; axis < AXES; axis++) {
      const [from, to] = [this.values[before + axis], this.values[after + axis]];
      this.#last[axis] += weight * (from + (to - from) * (row - whole));
    }
  }
}
