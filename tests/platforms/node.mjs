// Runs the `main` of a module for wasm32-unknown-unknown, and gives it a way to print.
import { readFileSync } from "node:fs";

const print = (start, length) =>
    process.stdout.write(new Uint8Array(instance.exports.memory.buffer).slice(start, start + length));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
process.exitCode = instance.exports.main(0, 0);
