// A script that only computes, such as `while True: pass`, never calls out, so nothing would see
// Ctrl-C. A second thread notices that, and has V8 break in, through an in-process inspector session.
import { Session } from "node:inspector";
import { isMainThread, Worker, workerData } from "node:worker_threads";

import { stackTrace } from "./collector.mjs";

const CHECK_EVERY_MS = 200;

// `attend` runs between two instructions of the interpreter, unless `postpone` keeps being called.
export function startNudging(attend) {
  const signsOfLife = new Int32Array(new SharedArrayBuffer(4));
  globalThis.nudge = () => {
    // Not while the board's own code runs, which the interpreter enters through these two files.
    const [innermost] = stackTrace().match(/wasm-function|interpreter\.mjs|streams\.mjs/) ?? [];
    if (innermost === "wasm-function") attend();
  };
  new Worker(new URL(import.meta.url), { workerData: signsOfLife }).unref();
  return { postpone: () => Atomics.store(signsOfLife, 0, 1) };
}

if (!isMainThread) {
  let session = null;
  setInterval(() => {
    if (Atomics.exchange(workerData, 0, 0)) return;
    if (!session) {
      session = new Session();
      session.connectToMainThread();
    }
    session.post("Runtime.evaluate", { expression: "void nudge()" });
  }, CHECK_EVERY_MS);
}
