// Back the interpreter's file descriptors with the serial port and the flash.
import { errnoOf } from "./flash.mjs";

const [LF, CR] = [10, 13];
const READ_WRITE = 2;
const EINTR = 27; // Emscripten's number, on which MicroPython raises a pending KeyboardInterrupt

function createStream(FS, { read, write, close, size, start = 0 }, fd = -1) {
  const guarded = (action) => (stream, heap, offset, length, position) => {
    try {
      return action(new Uint8Array(heap.buffer, offset, length), position);
    } catch (error) {
      throw error instanceof FS.ErrnoError ? error : new FS.ErrnoError(errnoOf(error));
    }
  };
  const stream_ops = {
    read: guarded(read),
    write: guarded(write),
    close,
    llseek: (stream, offset, whence) => Math.max(0, offset + [0, stream.position, size()][whence]),
  };
  const node = { mode: 0o100666, mount: FS.root.mount, node_ops: {}, notifyListeners() {} };
  const seekable = Boolean(size);
  return FS.createStream({ node, flags: READ_WRITE, position: start, seekable, stream_ops }, fd).fd;
}

export const openFile = (FS, file) => createStream(FS, file);

// As on a board, the text streams translate line ends and their buffers do not. `nextByte` blocks,
// and gives null on an interrupt. Returns the descriptor for the buffers.
export function connectStdio(FS, nextByte, send) {
  const reader = (translate) => (bytes) => {
    const byte = nextByte();
    if (byte === null) throw new FS.ErrnoError(EINTR);
    bytes[0] = translate && byte === CR ? LF : byte;
    return 1;
  };
  let previous = 0;
  const writeText = (bytes) => {
    const text = [];
    for (const byte of bytes) {
      if (byte === LF && previous !== CR) text.push(CR); // the REPL sends its own CR
      text.push((previous = byte));
    }
    send(text);
    return bytes.length;
  };
  const writeBytes = (bytes) => {
    send(bytes);
    return bytes.length;
  };
  for (const fd of [0, 1, 2]) {
    FS.closeStream(fd);
    createStream(FS, { read: reader(true), write: writeText }, fd);
  }
  return createStream(FS, { read: reader(false), write: writeBytes });
}
