// Register-level models of the sensors, faults included: what a driver gets wrong comes out wrong.
const GRAVITY = 9.80665;
const DEGREE = Math.PI / 180;
// At speed 0, samples come in batches that fit the smallest FIFO.
const BATCH = 32;
const LARGEST_FIFO = 1400; // frames

const toCounts = (values, perCount) =>
  values.map((value) => Math.max(-32768, Math.min(32767, Math.round(value / perCount))));
const bigEndian = (counts) => counts.flatMap((count) => [(count >> 8) & 0xff, count & 0xff]);
const littleEndian = (counts) => counts.flatMap((count) => [count & 0xff, (count >> 8) & 0xff]);

// A model supplies `rate`, `queueing`, `store`, `get`, `set` and `following`.
class Chip {
  // At speed 0: whether the driver has just found nothing waiting, and so is about to sleep.
  drained = false;
  #batchGiven = false;
  #polled = false;
  #then = 0;

  constructor(spec, motion, clock) {
    Object.assign(this, { spec, motion, clock });
    this.powerOn();
  }

  powerOn() {
    this.registers = new Uint8Array(256);
    this.fifo = [];
    this.pointer = 0;
    this.#polled = this.#batchGiven = this.drained = false;
  }

  // A driver is starting afresh, and so does the recording.
  reset() {
    this.powerOn();
    this.motion.row = 0;
  }

  read(register, bytes) {
    this.#catchUp();
    if (register >= 0) this.pointer = register;
    for (let i = 0; i < bytes.length; i++) {
      bytes[i] = this.get(this.pointer) ?? this.registers[this.pointer];
      this.pointer = this.following(this.pointer) & 0xff;
    }
  }

  write(register, bytes) {
    this.#catchUp();
    if (register >= 0) this.pointer = register;
    for (const byte of bytes) {
      const at = this.pointer;
      this.registers[at] = byte;
      this.set(at, byte);
      this.pointer = this.following(at) & 0xff;
    }
  }

  overflow() {
    if (this.rate() && this.queueing()) this.#produce(this.capacity() + 7);
  }

  // Called as the driver reads the FIFO's count.
  counting() {
    if (!this.clock.unpaced || !this.rate() || !this.queueing()) return;
    if (this.fifo.length >= this.frameBytes()) return;
    this.drained = this.#batchGiven;
    this.#batchGiven = !this.#batchGiven;
    if (this.#batchGiven) this.#produce(BATCH);
  }

  // Called as the driver reads an output register.
  polling() {
    if (this.#polled || !this.rate()) return;
    this.#polled = true;
    if (!this.queueing()) this.#produce(1);
  }

  // The recording plays only while a driver takes samples, so the first sample is its first row.
  #catchUp() {
    const now = this.clock.now();
    const rate = this.rate();
    if (!rate || !(this.queueing() ? !this.clock.unpaced : this.#polled)) {
      this.#then = now;
      return;
    }
    const due = Math.floor(((now - this.#then) * rate) / 1000);
    this.#then += (due * 1000) / rate;
    this.#produce(due);
  }

  #produce(count) {
    const unseen = Math.max(0, count - LARGEST_FIFO);
    this.motion.skip(unseen, this.rate());
    for (let i = unseen; i < count; i++) {
      const sample = this.motion.next(this.rate());
      this.store(sample.slice(0, 3), sample.slice(3));
    }
  }

  // Returns how many of the oldest bytes were pushed out.
  enqueue(bytes) {
    this.fifo.push(...bytes);
    return this.fifo.splice(0, Math.max(0, this.fifo.length - this.spec.fifoBytes)).length;
  }

  readAndClear(register) {
    const value = this.registers[register];
    this.registers[register] = 0;
    return value;
  }

  capacity() {
    return Math.ceil(this.spec.fifoBytes / Math.max(6, this.frameBytes()));
  }
}

class Mpu extends Chip {
  static address = 0x68;
  #lastByte = 0;

  powerOn() {
    super.powerOn();
    this.registers[0x6b] = 0x40;
  }

  rate() {
    if (this.registers[0x6b] & 0x40) return 0;
    const filter = this.registers[0x1a] & 7;
    return (filter === 0 || filter === 7 ? 8000 : 1000) / (1 + this.registers[0x19]);
  }

  queueing() {
    return Boolean(this.registers[0x6a] & 0x40 && this.registers[0x23]);
  }

  frameBytes() {
    return this.#frame().length;
  }

  store(accel, gyro) {
    const range = (register) => (this.registers[register] >> 3) & 3;
    const perDegree = [131, 65.5, 32.8, 16.4][range(0x1b)];
    this.registers.set(bigEndian(toCounts(accel, GRAVITY / (16384 >> range(0x1c)))), 0x3b);
    this.registers.set(bigEndian(toCounts(gyro, DEGREE / perDegree)), 0x43);
    if (this.queueing() && this.enqueue(this.#frame())) {
      this.registers[0x3a] |= this.registers[0x38] & 0x10;
    }
  }

  #frame() {
    const parts = [[0x08, 0x3b, 6], [0x80, 0x41, 2], [0x40, 0x43, 2], [0x20, 0x45, 2], [0x10, 0x47, 2]];
    return parts.flatMap(([bit, start, size]) =>
      this.registers[0x23] & bit ? [...this.registers.subarray(start, start + size)] : []);
  }

  get(register) {
    if (register >= 0x3b && register <= 0x48) this.polling();
    switch (register) {
      case 0x3a:
        return this.readAndClear(register);
      case 0x72:
        this.counting();
        return this.fifo.length >> 8;
      case 0x73:
        return this.fifo.length & 0xff;
      case 0x74:
        return (this.#lastByte = this.fifo.shift() ?? this.#lastByte);
      case 0x75:
        return this.spec.id;
    }
  }

  set(register, value) {
    if (register === 0x6b && value & 0x80) this.reset();
    if (register === 0x6a && value & 0x04) {
      if (!(value & 0x40)) this.fifo = [];
      this.registers[0x6a] &= ~0x04;
    }
  }

  following(register) {
    return register === 0x74 ? register : register + 1;
  }
}

class Lsm6ds extends Chip {
  static address = 0x6a;

  powerOn() {
    super.powerOn();
    this.registers[0x12] = 0x04;
    this.clear();
  }

  clear() {
    this.fifo = [];
    this.overrun = false;
  }

  rate() {
    return [0, 12.5, 26, 52, 104, 208, 416, 833, 1666, 3332, 6664][this.registers[0x10] >> 4] ?? 0;
  }

  store(accel, gyro) {
    const range = (register) => (this.registers[register] >> 2) & 3;
    const perAccelCount = [0.061, 0.488, 0.122, 0.244][range(0x10)] * 1e-3 * GRAVITY;
    const perGyroCount = [8.75, 17.5, 35, 70][range(0x11)] * 1e-3 * DEGREE;
    const accelBytes = littleEndian(toCounts(accel, perAccelCount));
    const gyroBytes = littleEndian(toCounts(this.gyroOn() ? gyro : [0, 0, 0], perGyroCount));
    this.registers.set([...gyroBytes, ...accelBytes], 0x22);
    if (this.queueing() && this.enqueue(this.frame(accelBytes, gyroBytes))) this.overran();
  }

  gyroOn() {
    return this.registers[0x11] >> 4 > 0;
  }

  overran() {
    this.overrun = true;
  }

  dequeue() {
    this.overrun = false;
    return this.fifo.shift() ?? 0;
  }

  get(register) {
    if (register >= 0x22 && register <= 0x2d) this.polling();
    if (register === 0x3a) this.counting();
    if (register === 0x1e) return this.rate() ? 0x03 : 0;
    return register === 0x0f ? this.spec.id : this.getFifo(register);
  }

  set(register, value) {
    if (register === 0x12 && value & 0x01) this.reset();
    if (register === 0x0a && !(value & 7)) this.clear();
  }

  following(register) {
    const [first, last] = this.constructor.fifoRegisters;
    if (!(this.registers[0x12] & 0x04)) return register;
    return register === last ? first : register + 1;
  }
}

class Lsm6ds3 extends Lsm6ds {
  static fifoRegisters = [0x3e, 0x3f];

  queueing() {
    return (this.registers[0x0a] & 7) === 6 && this.registers[0x0a] >> 3 > 0 && this.frameBytes() > 0;
  }

  frameBytes() {
    return (this.registers[0x08] & 0x38 ? 6 : 0) + (this.registers[0x08] & 0x07 ? 6 : 0);
  }

  frame(accel, gyro) {
    return [...(this.registers[0x08] & 0x38 ? gyro : []), ...(this.registers[0x08] & 0x07 ? accel : [])];
  }

  getFifo(register) {
    const words = (this.fifo.length >> 1) % (this.spec.fifoBytes / 2);
    const frame = this.frameBytes() || 2;
    switch (register) {
      case 0x3a:
        return words & 0xff;
      case 0x3b:
        return (words >> 8) | (this.overrun ? 0x40 : 0) | (this.fifo.length ? 0 : 0x10);
      case 0x3c:
        return ((frame - (this.fifo.length % frame)) % frame) >> 1;
      case 0x3e:
      case 0x3f:
        return this.dequeue();
    }
  }
}

class Lsm6dso extends Lsm6ds {
  static fifoRegisters = [0x78, 0x7e];

  clear() {
    super.clear();
    this.slot = 0;
  }

  queueing() {
    return (this.registers[0x0a] & 7) === 6 && this.frameBytes() > 0;
  }

  frameBytes() {
    return (this.registers[0x09] >> 4 && this.gyroOn() ? 7 : 0) + (this.registers[0x09] & 0x0f ? 7 : 0);
  }

  // Only the tags say which record is which, so the order alternates here.
  frame(accel, gyro) {
    const slot = this.slot++ & 3;
    const records = [];
    if (this.registers[0x09] >> 4 && this.gyroOn()) records.push([(1 << 3) | (slot << 1), ...gyro]);
    if (this.registers[0x09] & 0x0f) records.push([(2 << 3) | (slot << 1), ...accel]);
    return (slot & 1 ? records.reverse() : records).flat();
  }

  overran() {
    super.overran();
    this.registers[0x3b] = 0x08;
  }

  getFifo(register) {
    const records = Math.floor(this.fifo.length / 7);
    if (register === 0x3a) return records & 0xff;
    if (register === 0x3b) {
      return (records >> 8) | (this.overrun ? 0x40 : 0) | this.readAndClear(register);
    }
    if (register >= 0x78 && register <= 0x7e) return this.dequeue();
  }
}

const CHIPS = {
  mpu6050: { model: Mpu, id: 0x68, fifoBytes: 1024 },
  mpu6500: { model: Mpu, id: 0x70, fifoBytes: 512 },
  mpu9250: { model: Mpu, id: 0x71, fifoBytes: 512 },
  lsm6ds3: { model: Lsm6ds3, id: 0x69, fifoBytes: 8192 },
  "lsm6ds3tr-c": { model: Lsm6ds3, id: 0x6a, fifoBytes: 4096 },
  lsm6dso: { model: Lsm6dso, id: 0x6c, fifoBytes: 512 * 7 },
  lsm6dsox: { model: Lsm6dso, id: 0x6c, fifoBytes: 512 * 7 },
};

export function makeChip({ sensor, chipId, address }, motion, clock) {
  if (sensor === "none") return null;
  const spec = CHIPS[sensor];
  const identity = { id: chipId ?? spec.id, address: address ?? spec.model.address };
  return new spec.model({ ...spec, ...identity }, motion, clock);
}
