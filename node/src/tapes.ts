/**
 * Open and close tapes, and decide which of them a call belongs to.
 *
 * A call goes to the tape that its async context was started under. One without such a context, from a queue
 * or a server that is older than the tape, goes to the open tape. If several are open side by side it is
 * refused, since it must neither go live nor be guessed at.
 */

import { AsyncLocalStorage } from "node:async_hooks";
import path from "node:path";
import { types } from "node:util";
import { callers, isUsers } from "./call_sites.js";
import { ask } from "./engine.js";
import { FieldtapeError } from "./errors.js";
import type { Ops, Own, Told } from "./messages.js";
import type { OpenOptions, TapeOptions } from "./options.js";

/** A tape that is open until `close` is called. */
export interface OpenTape {
  /** Run a function, and all the work that it starts, under this tape. */
  run<T>(body: () => T): T;
  /** Save or report, and throw if a call has missed. Give the test's error, if it has failed. */
  close(failure?: { error: unknown }): void;
}

/** A tape as the hooks see it. */
export interface Tape {
  readonly id: number;
  readonly name: string;
  readonly records: boolean;
  /** The tape that it was opened in. */
  readonly outer?: Tape;
  readonly rerun?: string[];
}

const IS_TRIAL = Boolean(process.env.FIELDTAPE_TRIAL);
const context = new AsyncLocalStorage<Tape | "live">();
/** The outermost first. */
const open = new Set<Tape>();
/** In a worker thread, the tapes that the thread which started it has for it. */
let inherited = (): Tape[] => [];

/** Called whenever a tape has been opened or closed. */
export const listeners = new Set<() => void>();

/** The calls that were refused with no tape to fail. A runner's set-up takes them, to fail a test instead. */
export const strays: FieldtapeError[] = [];
let hasSetUp = false;

/**
 * Run a function with its commands served from a cassette, and return what it returns.
 *
 * `FIELDTAPE=missing` or `record` makes the real calls, and stores them. A call with no recording fails, and
 * so does the tape, even if the code caught that error.
 */
export function tape<T>(name: string, body: () => T): Taped<T>;
export function tape<T>(name: string, options: TapeOptions, body: () => T): Taped<T>;
export function tape(name: string, ...rest: unknown[]): unknown {
  const [options, body] = rest.length > 1 ? rest : [{}, rest[0]];
  if (typeof body !== "function") throw new TypeError(USAGE);
  const opened = openTape(name, options as TapeOptions);
  const succeed = (value: unknown) => {
    opened.close();
    return value;
  };
  const fail = (error: unknown) => {
    opened.close({ error });
    throw error;
  };
  let result: unknown;
  try {
    result = opened.run(() => {
      const value = body();
      return isThenable(value) ? Promise.resolve(value) : value; // A lazy one starts its work in `then`.
    });
  } catch (error) {
    return fail(error);
  }
  return types.isPromise(result) ? result.then(succeed, fail) : succeed(result);
}

type Taped<T> = T extends PromiseLike<infer Value> ? Promise<Value> : T;
const USAGE = 'Call it as tape("name", () => …) or tape("name", options, () => …).';

/** Open a tape, for a runner whose hooks begin and end a test. It gets the calls that no other tape has. */
export function openTape(name: string, given: OpenOptions = {}): OpenTape {
  if (typeof name !== "string" || typeof given !== "object" || !given) throw new TypeError(USAGE);
  const within = context.getStore();
  const outer = typeof within === "object" && open.has(within) ? within : [...open].findLast(isAmbient);
  const opened = begin(name, given, { rerun: outer?.rerun }, outer);
  return {
    run(body) {
      ambient.delete(opened);
      return context.run(opened, body);
    },
    close: (failure) => close(opened, failure),
  };
}

/** A tape that a runner's set-up has opened. */
export interface OwnTape extends OpenTape {
  readonly tape: Tape;
  /** Put the rest of the calling async function under this tape. */
  enter(): void;
}

/** Open the tape of a test, of a group's hooks or of a file's import. */
export function openOwnTape(file: string, own: Own, rerun: string[], outer?: OwnTape): OwnTape {
  hasSetUp = true;
  const name = [path.basename(file), ...own.titles].join(" > ");
  const opened = begin(name, { optional: true, file }, { own, rerun }, outer?.tape);
  context.run(opened, () => {}); // Until it has been used, Node 20 would `enter` for the whole process.
  return {
    tape: opened,
    run: (body) => context.run(opened, body),
    enter: () => context.enterWith(opened),
    close: (failure) => close(opened, failure),
  };
}

function begin(name: string, given: OpenOptions, told: Told, outer?: Tape): Tape {
  const { optional = false, file = callers().findLast(isUsers)?.file, ...options } = given;
  if (Array.isArray(options.ignore)) {
    options.ignore = options.ignore.map((rule) =>
      types.isRegExp(rule) ? { source: rule.source, flags: rule.flags } : rule,
    );
  }
  const place = { file, runner: runner(), inherited: process.env, env: variables() };
  const answer = ask("open", { name, options, optional, ...place, ...told, outer: outer?.id });
  const opened: Tape = { id: answer.tape, name, records: answer.records, outer, rerun: told.rerun };
  open.add(opened);
  ambient.add(opened);
  for (const listener of listeners) listener();
  warn(answer.notices);
  return opened;
}

/** The globals that tests see. jest's have a copy of `process`, where a test or dotenv puts its secrets. */
export const sandbox: { globals: typeof globalThis } = { globals: globalThis };

/** Return the variables as a test sees them now. */
export function variables(): object {
  return { ...process.env, ...sandbox.globals.process?.env };
}

/** The tapes that no code was `run` under. Whatever is opened meanwhile is inside them. */
const ambient = new WeakSet<Tape>();
const isAmbient = (each: Tape) => ambient.has(each);

/** Run a function, and all the work that it starts, with no tape. */
export function live<T>(body: () => T): T {
  return context.run("live", body);
}

/** Return the tape that a call made here belongs to, or throw if it must be refused. `call` describes it. */
export function currentTape(call: string): Tape | undefined {
  const own = context.getStore();
  if (own === "live") return undefined;
  if (own && open.has(own)) return own;
  if (own) throw stray(call, `came after its tape "${own.name}" had ended`, "Await it inside the tape.");
  const tapes = candidates();
  if (tapes.length <= 1) return tapes[0];
  if (!open.size) {
    const report = `A worker thread made this call while several tapes were open.\n\n  ${call}`;
    throw tapes.map((each) =>
      miss(each, `${report}\n\nStart the worker inside tape(), or inside live().`),
    )[0];
  }
  const names = tapes.map((each) => `"${each.name}"`).join(", ");
  const fix = "Make it inside tape(), or inside live() if it is to be real.";
  throw stray(call, `belongs to none of the tapes that are open (${names})`, fix);
}

/** Return the innermost open tapes, which a call with no context could belong to. */
function candidates(): Tape[] {
  if (!open.size) return inherited();
  const outers = new Set([...open].map((each) => each.outer));
  return [...open].filter((each) => !outers.has(each));
}

/** Return the tape of a call made here, or where that would be refused, some tape that is open. */
export function nearestTape(): Tape | undefined {
  const own = context.getStore();
  if (own === "live") return undefined;
  return own && open.has(own) ? own : candidates().at(-1);
}

/** In a run that judges new recordings for `verify` or `refresh`, throw unless a call with no tape is harmless. */
export function checkUntaped(call: Ops["untaped"][0]): undefined {
  if (IS_TRIAL) ask("untaped", call);
}

/** Whether a call made here would go to a tape, or may be refused. */
export function isTaped(): boolean {
  if (IS_TRIAL) return true;
  const own = context.getStore();
  return own ? own !== "live" : open.size > 0 || inherited().length > 0;
}

/**
 * Return a function that tells, at any later time, the candidates for a worker thread that is started here.
 * A pool outlives its first test, so it moves on to later tapes, but from a tape never on to being live.
 */
export function tapesForWorker(): (() => Tape[]) | undefined {
  const own = context.getStore();
  if (own === "live") return undefined;
  const isInside = (each?: Tape): boolean => each !== undefined && (each === own || isInside(each.outer));
  return () => {
    const tapes = candidates();
    if (!own) return tapes;
    if (!open.has(own)) return tapes.length ? tapes : [own];
    const inner = tapes.filter(isInside);
    return inner.length === 1 ? inner : [own];
  };
}

/** Put this whole thread under the tapes of another. */
export function inherit(tapes: () => Tape[]): void {
  inherited = tapes;
}

/** Return the error for a call that cannot be served. The tape fails at its end, even if that is caught. */
export function miss(owner: Tape, message: string): Error {
  try {
    return ask("miss", { tape: owner.id, message });
  } catch (error) {
    return error as Error;
  }
}

function close(closing: Tape, failure?: { error: unknown }): void {
  if (!open.delete(closing)) return;
  for (const listener of listeners) listener();
  const cause = failure?.error;
  try {
    const name = String((cause as Error | undefined)?.name ?? "an error");
    const { notices, saved } = ask("close", { tape: closing.id, failure: failure && name });
    if (saved) process.stderr.write(`${saved}\n`);
    warn(notices);
  } catch (error) {
    const isSame = cause instanceof FieldtapeError && cause.message === (error as Error).message;
    if (isSame) return;
    throw failure ? Object.assign(error as Error, { cause }) : error;
  }
}

function stray(call: string, problem: string, fix: string): FieldtapeError {
  const site = callers().find(isUsers);
  const place = site ? `\n  called at ${site.file}:${site.line}` : "";
  const error = new FieldtapeError(
    `This call ${problem}, so it was not made.\n\n  ${call}${place}\n\n${fix}`,
    "Miss",
  );
  if (!process.listeners("exit").includes(reportStrays)) process.on("exit", reportStrays);
  strays.push(error);
  // These runners ignore how their workers exit, but not an error that nobody handles.
  const isWorker = process.env.VITEST || process.env.JEST_WORKER_ID;
  if (isWorker && !hasSetUp) void Promise.reject(error);
  return error;
}

function reportStrays(): void {
  for (const error of strays) process.stderr.write(`fieldtape: ${error.message}\n`);
  if (strays.length) process.exitCode ||= 1;
}

function runner(): string {
  if (process.env.VITEST) return "npx vitest run";
  if (process.env.JEST_WORKER_ID) return "npx jest";
  return process.env.NODE_TEST_CONTEXT ? "node --test" : "node";
}

function warn(notices: string[]): void {
  for (const notice of notices) process.emitWarning(notice, "FieldtapeWarning");
}

function isThenable(value: unknown): boolean {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
