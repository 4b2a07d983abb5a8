// The I2C bus, with at most one chip on it.
const EIO = 5;

export class Bus {
  connected = true;
  #failures = 0;
  #beforeFailing = 0;

  constructor(chip) {
    this.chip = chip;
  }

  fail(transfers, after) {
    this.#failures = transfers;
    this.#beforeFailing = after;
  }

  // Returns 0, or minus an error code.
  transfer(address, register, bytes, writing) {
    if (!this.connected || address !== this.chip?.spec.address) return -EIO;
    if (this.#failures > 0 && this.#beforeFailing-- <= 0) {
      this.#failures -= 1;
      // Part of a frame leaves the FIFO, which shifts the axes for a driver that reads on.
      if (!writing) this.chip.read(register, bytes.subarray(0, Math.min(4, bytes.length >> 1)));
      return -EIO;
    }
    if (writing) this.chip.write(register, bytes);
    else this.chip.read(register, bytes);
    return 0;
  }
}
