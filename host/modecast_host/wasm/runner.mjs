// Serves requests to one MicroPython interpreter: a JSON line in, a JSON line out.
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(join(folder, "micropython.mjs")));
let printed = [];
const python = await loadMicroPython({
  url: join(folder, "micropython-ulab.wasm"),
  heapsize: 4 << 20,
  stdout: (line) => printed.push(line),
});

function serve({ put = {}, run = "", get }) {
  for (const [path, data] of Object.entries(put)) {
    python.FS.mkdirTree(dirname(path).replaceAll("\\", "/"));
    python.FS.writeFile(path, Buffer.from(data, "base64"));
  }
  printed = [];
  python.runPython(run);
  const file = get ? Buffer.from(python.FS.readFile(get)).toString("base64") : "";
  return { printed: printed.join("\n"), file };
}

for await (const line of createInterface({ input: process.stdin })) {
  let reply;
  try {
    reply = serve(JSON.parse(line));
  } catch (error) {
    reply = { error: String(error.message ?? error) };
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
