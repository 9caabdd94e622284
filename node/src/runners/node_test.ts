/**
 * `fieldtape/node-test`, for `node --import`: every test of `node:test` gets its own cassette.
 *
 * Its hooks can neither set a test's context nor see a suite begin. But each test, suite and hook is an async
 * resource, so this meets them as they are made, and wraps their methods.
 */

import { AsyncLocalStorage, type AsyncResource, createHook } from "node:async_hooks";
import { isMainThread } from "node:worker_threads";
import { FieldtapeError } from "../errors.js";
import { strays } from "../tapes.js";
import { type Failure, SKIPPED, TestFile } from "./own_tapes.js";
import { nodeRerun } from "./reruns.js";

type Body = (...words: unknown[]) => unknown;
interface Task extends AsyncResource {
  name: string;
  parent: Task | null;
  subtests: Task[];
  concurrency: number;
  skipped: boolean;
  error: (Error & { failureType?: string }) | null;
  fail(error: Error): void;
}

/** Set for children, which inherit `--import` and are recorded whole. */
const MARK = "FIELDTAPE_NODE_TEST";
/** The test or suite that a function is being run for. */
const running = new AsyncLocalStorage<Task>();
const isSuite = (task: Task) => task.constructor.name === "Suite";

function setUp(file: string): void {
  // A subtest is only reached through its test, so that is the title to select.
  let selected: string | undefined;
  const tapes = new TestFile(file, () => nodeRerun(file, selected));

  function begin(task: Task) {
    if (!task.parent) return undefined; // The root's hooks may run at import, so they share its tape.
    list(task.parent);
    let outermost = task;
    while (outermost.parent?.parent && !isSuite(outermost.parent)) outermost = outermost.parent;
    selected = outermost.name;
    return tapes.begin(task, isSuite(task) ? "hooks" : "test", task.parent);
  }

  function list(group: Task): void {
    if (group.parent) list(group.parent);
    tapes.list(group, group.subtests, (each) => each.name);
  }

  function end(task: Task): void {
    const cause = task.error?.cause ?? task.error;
    const error = tapes.close(task, task.error ? { error: cause } : task.skipped ? SKIPPED : undefined);
    if (!error || error.message === (cause as Error | null)?.message) return;
    if (task.skipped) return void strays.push(error); // Node reports no failure of a skipped test.
    task.error = null;
    task.fail(Object.assign(error, { failureType: "testCodeFailure" }));
  }

  function meet(task: Task): void {
    wrap(task, "runInAsyncScope", (real, body, ...rest) => {
      const owner = running.getStore();
      if (!owner) return real(body, ...rest);
      const tape = begin(owner);
      const needsContext = tape && (!isSuite(owner) || isBesideOthers(owner));
      const inScope = function (this: unknown, ...words: unknown[]) {
        const call = () => running.run(owner, () => Reflect.apply(body as Body, this, words));
        return needsContext ? tape.run(call) : call();
      };
      return real(inScope, ...rest);
    });
    if (task.constructor.name === "TestHook") return;
    wrap(task, "run", (real, ...words) => running.run(task, real, ...words));
    wrap(task, "runHook", (real, name, ...rest) => {
      if (String(name).endsWith("Each")) return real(name, ...rest);
      if (isSuite(task)) begin(task);
      return running.run(task, real, name, ...rest);
    });
    wrap(task, "postRun", (real, ...words) => {
      end(task);
      return real(...words);
    });
  }

  createHook({ init: (_id, type, _trigger, resource) => type === "Test" && meet(resource as Task) }).enable();
  let failure: Failure;
  process.on("uncaughtExceptionMonitor", (error) => {
    failure = { error };
  });
  process.prependListener("exit", () => {
    for (const error of tapes.end(failure)) {
      process.stderr.write(`fieldtape: ${error.message}\n`);
      process.exitCode ||= 1;
    }
  });
}

function isBesideOthers(task: Task): boolean {
  return task.parent !== null && (task.parent.concurrency > 1 || isBesideOthers(task.parent));
}

function wrap(task: Task, name: string, wrapper: (real: Body, ...words: unknown[]) => unknown): void {
  const real = (Reflect.get(task, name) as Body).bind(task);
  const value = (...words: unknown[]) => wrapper(real, ...words);
  Object.defineProperty(task, name, { value, writable: true, configurable: true });
}

if (/--(experimental-)?test-isolation[= ]none/.test(process.execArgv.join(" "))) {
  throw new FieldtapeError(
    "fieldtape/node-test needs a process for each file. Leave out --test-isolation=none.",
  );
}
const [, entry] = process.argv;
if (entry && isMainThread && !process.send && !process.env[MARK] && !process.execArgv.includes("--test")) {
  process.env[MARK] = "1";
  setUp(entry);
}
