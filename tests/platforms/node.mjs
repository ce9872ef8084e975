// Runs the `main` of a module for wasm32-unknown-unknown. It gives the module a way to print, and
// the snapshot bytes in the second file.
import { readFileSync } from "node:fs";

const [module, snapshot] = process.argv.slice(2).map((path) => readFileSync(path));
const host = {
    print: (start, length) =>
        process.stdout.write(new Uint8Array(instance.exports.memory.buffer).slice(start, start + length)),
    snapshot_len: () => snapshot.length,
    snapshot_byte: (index) => snapshot[index],
};
const { instance } = await WebAssembly.instantiate(module, { host });
process.exitCode = instance.exports.main(0, 0);
