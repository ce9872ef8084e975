// Starts the language server in the game's binary, for files of RON.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { Transform } = require("node:stream");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const FIRST_HEADER = "Content-Length:";
const MILLISECONDS_BETWEEN_LOOKS = 1000;

let client;
/** Waits for a binary that has not been built yet. */
let timer;

/** A game's `main` may print before it comes to the server. */
function fromFirstHeader() {
  let start = Buffer.alloc(0);
  return new Transform({
    transform(chunk, _encoding, done) {
      if (start === undefined) return done(null, chunk);
      start = Buffer.concat([start, chunk]);
      const header = start.indexOf(FIRST_HEADER);
      if (header < 0) return done();
      const rest = start.subarray(header);
      start = undefined;
      done(null, rest);
    },
  });
}

/** Windows cannot build over a program that is running, so there the server runs from a copy. */
function programFor(binary) {
  if (process.platform !== "win32") return { program: binary, env: process.env };
  const program = path.join(path.dirname(binary), `vixen-lsp-${process.pid}.exe`);
  fs.copyFileSync(binary, program);
  return { program, env: { ...process.env, VIXEN_LSP_BINARY: binary } };
}

async function launch(binary, args, cwd) {
  const { program, env } = programFor(binary);
  const server = spawn(program, args, { cwd, env });
  server.stderr.on("data", (text) => client?.outputChannel.append(text.toString()));
  server.on("error", (error) => vscode.window.showErrorMessage(`Vixen cannot run ${binary}: ${error.message}`));
  if (program !== binary) server.on("exit", () => fs.rm(program, () => {}));
  return { reader: server.stdout.pipe(fromFirstHeader()), writer: server.stdin };
}

async function start() {
  const [name, ...args] = vscode.workspace.getConfiguration("vixen").get("command");
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!vscode.workspace.isTrusted || name === undefined || folder === undefined) return;
  const binary = [name, `${name}.exe`].map((file) => path.resolve(folder, file)).find(fs.existsSync);
  if (binary === undefined) {
    vscode.window.setStatusBarMessage(`Vixen waits for ${name} to be built`, MILLISECONDS_BETWEEN_LOOKS);
    timer = setTimeout(start, MILLISECONDS_BETWEEN_LOOKS);
    return;
  }
  const options = { documentSelector: [{ scheme: "file", pattern: "**/*.ron" }] };
  client = new LanguageClient("vixen", "Vixen", () => launch(binary, args, folder), options);
  await client.start();
}

async function stop() {
  clearTimeout(timer);
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

exports.activate = (context) => {
  const restart = (change) => change.affectsConfiguration("vixen") && stop().then(start);
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration(restart));
  return start();
};

exports.deactivate = stop;
