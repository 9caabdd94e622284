/**
 * Start the Python program, and ask it questions.
 *
 * Asking blocks, as `execSync` must, so it is plain reads and writes of a socket that the event loop never
 * sees. The engine ends when that socket does, however this process dies.
 */

import { ChildProcess } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { FieldtapeError } from "./errors.js";
import { takeMade } from "./hooks/http/made.js";
import type { Line, Ops } from "./messages.js";
import { findPrograms, howToInstall } from "./program.js";

/** replay/engine/server.py has the same number. */
const PROTOCOL = 3;
const NEWLINE = 10;

interface Connection {
  reader: number;
  writer: number;
  /** Kept so that its socket is not collected. */
  child?: ChildProcess;
}

// Tests change folders and PATH, and mock modules, so all of these are taken now.
const folder = process.cwd();
const variables = { ...process.env };
const [read, write] = [readSync, writeSync];
const spawnUnhooked = (ChildProcess.prototype as unknown as { spawn(options: object): void }).spawn;

const buffer = Buffer.allocUnsafe(65536);
let connection: Connection | undefined;
let line: Line | undefined;

/** The folders that this thread has made since its last question, each after the way in which it did. */
export const madeFolders: [string, string][] = [];
/** Those of the tapes' clocks that are known, by id. A call may move a clock, and they are then forgotten. */
export const clockOffsets = new Map<number, number>();

/** Ask the engine, which is started if need be, and wait for its answer. Its errors are thrown. */
export function ask<Op extends keyof Ops>(op: Op, question: Ops[Op][0]): Ops[Op][1] {
  connection ??= line
    ? { writer: openSync(line.questions, "w"), reader: openSync(line.answers, "r") }
    : start();
  if (op !== "clock") clockOffsets.clear();
  const answer = exchange(connection, { op, ...question, made: takeMade(), folders: madeFolders.splice(0) });
  if (!answer) throw new FieldtapeError("fieldtape's engine has ended, so no call can be served. Run again.");
  if (answer.error) throw new FieldtapeError(answer.error.message, answer.error.name);
  return answer as Ops[Op][1];
}

/** Use another thread's engine, by a line that it has got from `join`. */
export function useLine(given: Line): void {
  line = given;
}

type Answer = { error?: { name: string; message: string }; protocol?: number };

/** Return the answer, or nothing if the engine has gone. */
function exchange({ reader, writer }: Connection, question: object): Answer | undefined {
  const data = Buffer.from(`${JSON.stringify(question)}\n`);
  const parts: Buffer[] = [];
  try {
    for (let sent = 0; sent < data.length; ) sent += retrying(() => write(writer, data, sent));
    while (parts.at(-1)?.at(-1) !== NEWLINE) {
      const size = retrying(() => read(reader, buffer, 0, buffer.length, null));
      if (!size) return undefined;
      parts.push(Buffer.from(buffer.subarray(0, size)));
    }
    return JSON.parse(Buffer.concat(parts).toString());
  } catch {
    return undefined;
  }
}

function retrying(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as { code?: string }).code !== "EINTR") throw error;
    }
  }
}

function start(): Connection {
  let problem = "The fieldtape program is neither on PATH nor in the project's .venv.";
  for (const program of findPrograms(folder, variables.PATH ?? "")) {
    const scratch = mkdtempSync(path.join(tmpdir(), "fieldtape-"));
    const log = path.join(scratch, "log");
    try {
      const started = startProgram(program, log);
      if (started && exchange(started, { op: "hello" })?.protocol === PROTOCOL) return started;
      started?.child?.stdin?.destroy();
      const said = readFileSync(log, "utf8").trim().split("\n").slice(-3).join("\n  ");
      problem = `${program} is of another version than this package, or cannot run.${said && `\n  ${said}`}`;
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
  throw new FieldtapeError(`${problem}\nTo install it:\n  ${howToInstall(folder)}`);
}

function startProgram(file: string, log: string): Connection | undefined {
  const stderr = openSync(log, "w");
  const child = new ChildProcess().on("error", () => {});
  const envPairs = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  // In a session of its own, ^C leaves it to serve the tests' clean-up.
  const options = { file, args: [file, "engine"], cwd: folder, envPairs, detached: true };
  spawnUnhooked.call(child, { ...options, stdio: ["pipe", "ignore", stderr] });
  closeSync(stderr);
  if (!child.pid) return undefined;
  type Socket = { fd: number; setBlocking(on: boolean): void; unref(): void };
  const socket = (child.stdin as unknown as { _handle: Socket })._handle;
  socket.setBlocking(true);
  socket.unref();
  child.unref();
  // Node would close the socket, and a later file could get its number.
  child.once("exit", () => {
    if (connection?.child === child) connection = { reader: -1, writer: -1 };
  });
  return { reader: socket.fd, writer: socket.fd, child };
}
