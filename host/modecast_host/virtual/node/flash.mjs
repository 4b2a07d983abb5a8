// The board's files, in a folder on the host. Every change goes straight through, and a power cut
// leaves half of a write: harsher than littlefs, which keeps a file whole until it is closed.
import * as fs from "node:fs";
import { join, posix } from "node:path";

const BLOCK = 4096;
const BLOCKS = 768;
const FOLDER = 0x4000;
const FILE = 0x8000;
// MicroPython's numbers, which are Linux's.
const ERRNO = { ENOENT: 2, EIO: 5, EBADF: 9, EACCES: 13, EEXIST: 17, ENOTDIR: 20, EISDIR: 21,
  EINVAL: 22, ENOSPC: 28, ENOTEMPTY: 39 };

export const errnoOf = (error) => {
  if (!error.code) throw error;
  return ERRNO[error.code] ?? ERRNO.EIO;
};
const failure = (code) => Object.assign(new Error(code), { code });

export class Flash {
  writes = 0;
  cutAtWrite = Infinity;
  #open = new Set();

  constructor(root, cutPower) {
    this.root = root;
    this.cutPower = cutPower;
  }

  resolve(path) {
    return posix.resolve("/", path);
  }

  stat(path) {
    const stats = fs.statSync(this.#onHost(path));
    const time = Math.floor(stats.mtimeMs / 1000);
    return stats.isDirectory() ? [FOLDER, 0, time] : [FILE, stats.size, time];
  }

  list(path) {
    return fs.readdirSync(this.#onHost(path)).sort().map((name) => {
      const [kind, size] = this.stat(`${path}/${name}`);
      return [name, kind, 0, size];
    });
  }

  space() {
    return [BLOCK, BLOCKS, Math.max(0, BLOCKS - this.#blocksIn("/"))];
  }

  mkdir(path) {
    this.#change(() => fs.mkdirSync(this.#onHost(path)));
  }

  remove(path) {
    if (this.resolve(path) === "/") throw failure("EINVAL");
    const remove = this.stat(path)[0] === FOLDER ? fs.rmdirSync : fs.unlinkSync;
    this.#change(() => remove(this.#onHost(path)));
  }

  rename(path, target) {
    this.#change(() => fs.renameSync(this.#onHost(path), this.#onHost(target)));
  }

  open(path, mode) {
    const kind = mode.match(/[wax]/)?.[0] ?? "r";
    const flags = (kind === "x" ? "wx" : kind) + (mode.includes("+") ? "+" : "");
    const open = () => fs.openSync(this.#onHost(path), flags);
    if (kind === "r" && this.stat(path)[0] === FOLDER) throw failure("EISDIR");
    const fd = kind === "r" ? open() : this.#change(open);
    this.#open.add(fd);
    const size = () => fs.fstatSync(fd).size;
    return {
      size,
      start: kind === "a" ? size() : 0,
      read: (bytes, at) => fs.readSync(fd, bytes, 0, bytes.length, at),
      write: (bytes, at) => {
        const growth = Math.ceil((at + bytes.length) / BLOCK) - Math.ceil(size() / BLOCK);
        if (growth > 0 && growth > this.space()[2]) throw failure("ENOSPC");
        const write = (count) => fs.writeSync(fd, bytes, 0, count, at);
        return this.#change(() => write(bytes.length), () => write(bytes.length >> 1));
      },
      close: () => this.#open.delete(fd) && fs.closeSync(fd),
    };
  }

  closeAll() {
    for (const fd of this.#open) fs.closeSync(fd);
    this.#open.clear();
  }

  #change(whole, half = () => {}) {
    this.writes += 1;
    if (this.writes < this.cutAtWrite) return whole();
    this.cutAtWrite = Infinity;
    half();
    return this.cutPower();
  }

  #onHost(path) {
    return join(this.root, this.resolve(path));
  }

  #blocksIn(path) {
    const blocks = ([name, kind, , size]) =>
      kind === FOLDER ? 1 + this.#blocksIn(`${path}/${name}`) : Math.ceil(size / BLOCK);
    return this.list(path).reduce((sum, entry) => sum + blocks(entry), 0);
  }
}
