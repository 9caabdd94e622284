/**
 * Send each child to its tape.
 *
 * Every function of `child_process` ends in `ChildProcess.prototype.spawn` or in the sync binding, so these
 * two hooks see all of them, however and whenever they were imported. Node still starts a real process, which
 * the engine chooses, so streams, encodings, time-outs and signals need no imitation.
 */

import { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import path from "node:path";
import type { Writable } from "node:stream";
import { setImmediate } from "node:timers";
import { callers, isTooling, isUsers } from "../call_sites.js";
import { ask, clockOffsets } from "../engine.js";
import { FieldtapeError } from "../errors.js";
import type { Plan, Spawn, StdioKind } from "../messages.js";
import { checkUntaped, currentTape, isTaped, miss, type Tape } from "../tapes.js";

/** The arguments of a child, as Node has checked and completed them. */
interface Options {
  file: string;
  args?: string[];
  cwd?: string | null;
  envPairs?: string[];
  stdio?: unknown;
  detached?: boolean;
  uid?: number | null;
  gid?: number | null;
  timeout?: number;
  serialization?: string;
}
type SyncStream = { type: string; fd?: number; input?: Uint8Array };
type SyncOptions = Options & { stdio: SyncStream[] };
type SyncResult = { error?: number };
type Handle = { spawn(...words: unknown[]): number; close(): void; onexit(code: number): void };
type Child = ChildProcess & { _handle: unknown; spawn(options: Options): number };

const { errno } = constants;
const NOTHING: Plan = { args: ["/bin/sh", "-c", ":"] };
const MAX_TRIES = 10;

export function hookChildProcess(): void {
  const prototype = ChildProcess.prototype as Child;
  const spawn = prototype.spawn;
  prototype.spawn = function (this: Child, options) {
    const start = (chosen: Options) => spawn.call(this, chosen);
    return isTaped() ? spawnTaped(this, options, start) : start(options);
  };
  type Binding = { spawn(options: SyncOptions): SyncResult };
  const binding = (process as unknown as { binding(name: string): Binding }).binding("spawn_sync");
  const spawnSync = binding.spawn;
  binding.spawn = (options) => (isTaped() ? spawnSyncTaped(options, spawnSync) : spawnSync(options));
}

function spawnTaped(child: Child, options: Options, start: (options: Options) => number): number {
  const stdio = kindsOf(options.stdio);
  let asked: ReturnType<typeof askForPlan>;
  let refusal: unknown;
  try {
    asked = askForPlan(options, { stdio, sync: false });
    if (!asked) return start(options);
  } catch (error) {
    if (!(error instanceof FieldtapeError)) throw error;
    refusal = error;
  }
  const plan = asked?.plan ?? NOTHING;
  if ("live" in plan) return start({ ...options, envPairs: withoutChannel(plan.live) });

  const handle = child._handle as Handle;
  const spawn = handle.spawn;
  handle.spawn = (...words) => {
    Object.assign(child, { spawnfile: options.file, spawnargs: options.args ?? [] });
    let failure = spawn.apply(handle, words);
    if (failure) return failure;
    try {
      if (asked && plan.ticket) failure = failureOf(asked.tape, ask("started", { ticket: plan.ticket }));
    } catch (error) {
      refusal = error;
    }
    if (refusal) emitInsteadOfNextError(child, refusal);
    if (refusal || failure) disown(child, handle);
    return refusal ? -errno.ENOENT : failure;
  };
  const failure = start(inPlaceOf(options, plan));
  const { ticket } = plan;
  child.once("exit", () => clockOffsets.clear());
  if (ticket) child.once("close", () => setImmediate(sayEnded, ticket).unref());
  if (asked && !failure) refuseUnheardInput(child, asked.tape, stdio, !plan.ticket);
  return failure;
}

function spawnSyncTaped(options: SyncOptions, start: (options: SyncOptions) => SyncResult): SyncResult {
  const [stdin, ...others] = options.stdio;
  const stdio = options.stdio.map(({ type, fd }, number) => kindOf(type === "fd" ? fd : type, number));
  const input = stdio[0] === "pipe" ? Buffer.from(bytesOf(stdin?.input)).toString("base64") : undefined;
  for (let tries = 1; ; tries++) {
    const asked = askForPlan(options, { stdio, input, sync: true });
    if (!asked) return start(options);
    const { tape, plan } = asked;
    if ("live" in plan) return start({ ...options, envPairs: plan.live });
    // On replay the input has been matched, and nobody would read it.
    const streams = tape.records || !stdin ? options.stdio : [{ ...stdin, input: undefined }, ...others];
    const timeout = plan.ticket && options.timeout ? options.timeout + 50 * (tries - 1) ** 2 : undefined;
    const result = start({ ...inPlaceOf(options, plan), stdio: streams, timeout });
    if (!plan.ticket) return result;
    const started = ask("started", { ticket: plan.ticket });
    sayEnded(plan.ticket);
    // A short time-out can end the shim before it has run anything.
    if (started.absent && result.error === -errno.ETIMEDOUT && tries < MAX_TRIES) continue;
    const error = failureOf(tape, started);
    return error ? ({ error, status: null, signal: null, output: null, pid: 0 } as SyncResult) : result;
  }
}

/** Ask what to start. No answer means that the child is not for a tape. */
function askForPlan(
  options: Options,
  streams: Pick<Spawn, "stdio" | "input" | "sync">,
): { tape: Tape; plan: Plan } | undefined {
  const sites = callers();
  if (isTooling(sites)) return undefined;
  const args = (options.args ?? [options.file]).map(String);
  const [argv, cwd] = [asStored(options.file, args.slice(1)), path.resolve(options.cwd ?? "")];
  const tape = currentTape(options.file);
  if (!tape) return checkUntaped({ argv, cwd });
  const env = [...(options.envPairs ?? Object.entries(process.env).map((pair) => pair.join("=")))];
  if (streams.stdio.includes("ipc")) {
    env.push(`NODE_CHANNEL_FD=${streams.stdio.indexOf("ipc")}`);
    env.push(`NODE_CHANNEL_SERIALIZATION_MODE=${options.serialization ?? "json"}`);
  }
  const site = sites.find(isUsers);
  const plan = ask("spawn", {
    ...streams,
    tape: tape.id,
    file: options.file,
    args,
    argv,
    cwd,
    env,
    detached: Boolean(options.detached),
    site: site && `${site.file}:${site.line}`,
  });
  const isOwn = (id: number | null | undefined, own?: number) => (id ?? own) === own;
  if (
    !("live" in plan) &&
    !(isOwn(options.uid, process.getuid?.()) && isOwn(options.gid, process.getgid?.()))
  ) {
    throw cannotTape(tape, options.file, "it runs as another user or group");
  }
  return { tape, plan };
}

function sayEnded(ticket: string): void {
  try {
    ask("ended", { ticket });
  } catch {
    // If the engine has gone, the end of the tape says so.
  }
}

/** Where Node lies is the machine's choice, and the flags that `fork` hands on are the runner's. */
function asStored(file: string, words: string[]): string[] {
  if (file !== process.execPath) return [file, ...words];
  const areInherited = process.execArgv.every((flag, at) => words[at] === flag);
  return ["node", ...words.slice(areInherited ? process.execArgv.length : 0)];
}

function inPlaceOf(options: Options, plan: Exclude<Plan, { live: string[] }>): Options {
  const { args, cwd = "/" } = plan;
  return { ...options, file: args[0], args, cwd, envPairs: [], uid: undefined, gid: undefined };
}

/** Return libuv's number for the failure to start, or 0. */
function failureOf(tape: Tape, { code, absent }: { code?: string | null; absent?: true }): number {
  if (absent) throw miss(tape, "The process that stands in for a child did not start. Run the test again.");
  return code ? -(errno[code as keyof typeof errno] ?? errno.ENOENT) : 0;
}

/** Make a child look as if it had never started. Its real handle lives on, to collect the shim. */
function disown(child: Child, handle: Handle): void {
  const nothing = () => {};
  child._handle = {
    onexit: handle.onexit,
    kill: () => -errno.ESRCH,
    close: nothing,
    ref: nothing,
    unref: nothing,
  };
  handle.onexit = () => handle.close();
}

function emitInsteadOfNextError(child: Child, refusal: unknown): void {
  const handle = child._handle as Handle;
  const onexit = handle.onexit;
  handle.onexit = (code) => {
    const emit = child.emit;
    child.emit = (event: string, ...words: unknown[]) =>
      Reflect.apply(emit, child, event === "error" ? [event, refusal] : [event, ...words]);
    onexit(code);
  };
}

/** Fail the tape if the caller sends what the engine does not listen to. `isQuick` children take no input. */
function refuseUnheardInput(child: Child, tape: Tape, stdio: StdioKind[], isQuick: boolean): void {
  const file = child.spawnfile;
  for (const [number, stream] of child.stdio.entries()) {
    if (!stream || !(number > 2 || (number === 0 && (isQuick || stdio.includes("ipc"))))) continue;
    onInput(stream as Writable, () => {
      if (!isQuick) cannotTape(tape, file, `it gets input on descriptor ${number}, which is not recorded`);
      else miss(tape, `No recording matches this call.\n\n  ${file}\n\n${NEW_INPUT}`);
    });
  }
  const send = child.send;
  if (!send) return;
  child.send = (...words: unknown[]) => {
    if (words[1] && typeof words[1] === "object") throw cannotTape(tape, file, "it is sent a socket");
    return Reflect.apply(send, child, words);
  };
}

const NEW_INPUT =
  "It is given input on stdin, and its recording has none.\n\nTo record it, set FIELDTAPE=record.";

/** Drop whatever is written to a stream, and report it. */
function onInput(stream: Writable, report: () => void): void {
  for (const name of ["write", "end"] as const) {
    const real = stream[name];
    Reflect.set(stream, name, (chunk?: { length?: number }, ...rest: unknown[]) => {
      const hasInput = typeof chunk !== "function" && Boolean(chunk?.length);
      if (hasInput) report();
      if (hasInput) stream.once("error", () => {}); // The miss says more than a broken pipe would.
      return Reflect.apply(real, stream, [hasInput ? "" : chunk, ...rest]);
    });
  }
}

function cannotTape(tape: Tape, file: string, reason: string): Error {
  const fix = `To let it run for real: { passthrough: ['${path.basename(file)}'] }`;
  return miss(tape, `This call cannot be recorded or replayed: ${reason}.\n\n  ${file}\n\n${fix}`);
}

function kindsOf(stdio: unknown): StdioKind[] {
  const given: unknown[] = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  return Array.from({ length: Math.max(3, given.length) }, (_, number) => kindOf(given[number], number));
}

function kindOf(stream: unknown, number: number): StdioKind {
  if (stream === undefined || stream === null) return number < 3 ? "pipe" : "ignore";
  if (stream === "overlapped") return "pipe";
  if (typeof stream === "string") return stream as StdioKind;
  const descriptor = typeof stream === "number" ? stream : (stream as { fd?: number }).fd;
  return descriptor === number ? "inherit" : "given";
}

/** Node adds these itself. */
function withoutChannel(pairs: string[]): string[] {
  return pairs.filter((pair) => !pair.startsWith("NODE_CHANNEL_"));
}

function bytesOf(view?: ArrayBufferView): Uint8Array {
  return view ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array();
}
