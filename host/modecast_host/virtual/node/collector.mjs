// Collects garbage in the middle of a running script.
//
// The WebAssembly build collects only when its count of calls from JavaScript falls to 0, because
// it cannot see pointers held in WebAssembly locals. But Python's own frames are on a stack that it
// does see. So when every interpreter function now running is one known to hide nothing (see
// ../port/shapes.py), it is safe to zero that count for the length of one trivial call.
const EVERY_BUSY_MS = 40;
// A script that loops for ever beneath any other function, such as `list(endless())`, is collected
// once it has grown this much. It is unlikely to return to the frames that this could harm.
const LAST_RESORT_BYTES = 96 << 20;
const LAST_RESORT_BUSY_MS = 250;
const MOST_BYTES = 640 << 20;
const STATIC_BYTES = 1 << 19;

// Both hold for every instance of the same build.
const safeFunctions = new Set();
let depthIndex = null;

// A loop that never lets the collector in ends in MemoryError, before it troubles the host.
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * 65536 > MOST_BYTES) throw new RangeError("out of memory");
  return grow.call(this, pages);
};

export function stackTrace() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = Infinity;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return stack;
}

const runningFunctions = () => stackTrace().match(/wasm-function\[\d+\]/g) ?? [];

export function noteSafeStack() {
  for (const name of runningFunctions()) safeFunctions.add(name);
}

// The count is the one static word that equals the depth of nested calls, at every depth.
export function findCallDepth(python) {
  let candidates = [...Array(STATIC_BYTES / 4).keys()];
  let depth = 0;
  const probe = () => {
    const words = new Int32Array(python._module.HEAPU8.buffer);
    candidates = candidates.filter((index) => words[index] === depth);
    if (++depth < 4) python.runPython("__import__('probe').again()");
  };
  python.registerJsModule("probe", { again: probe });
  probe();
  if (candidates.length !== 1) throw new Error("this MicroPython build is not the pinned one");
  [depthIndex] = candidates;
}

export class Collector {
  collections = 0;

  constructor(module, clock) {
    this.module = module;
    this.clock = clock;
    this.triedAt = this.collectedAt = clock.busyMs();
    this.result = module._malloc(12);
  }

  collectIfDue() {
    if (this.clock.busyMs() - this.triedAt >= EVERY_BUSY_MS) this.collect();
  }

  collect() {
    const now = (this.triedAt = this.clock.busyMs());
    const desperate =
      this.module.HEAPU8.length > LAST_RESORT_BYTES && now - this.collectedAt > LAST_RESORT_BUSY_MS;
    if (!desperate && !runningFunctions().every((name) => safeFunctions.has(name))) return false;
    const words = () => new Int32Array(this.module.HEAPU8.buffer);
    const depth = words()[depthIndex];
    words()[depthIndex] = 0;
    this.module.ccall("mp_js_do_import", null, ["string", "pointer"], ["sys", this.result]);
    words()[depthIndex] = depth;
    this.collections += 1;
    this.triedAt = this.collectedAt = this.clock.busyMs();
    return true;
  }
}
