/**
 * Open and close the tapes from the methods of vitest's runner.
 *
 * Hooks would not do: they cannot set a concurrent test's context, and do not run around each describe.
 */

import { type Failure, SKIPPED, TestFile } from "./own_tapes.js";
import { vitestRerun } from "./reruns.js";

interface Task {
  name: string;
  mode: string;
  file: Task;
  suite?: Task;
  tasks?: Task[];
  concurrent?: boolean;
  fails?: boolean;
  onFinished?: (() => void)[];
  result?: { state: string; pending?: boolean; errors?: object[] };
}
type Method = "onBeforeRunSuite" | "onAfterRunSuite" | "onBeforeTryTask";
export type Runner = Record<Method, (task: Task, ...rest: unknown[]) => unknown>;

const patched = new WeakSet<Runner>();
let tapes: TestFile;
/** The misses of tests that then skipped themselves, which vitest cannot fail. */
const unreported: Error[] = [];

/** Begin a test file. `runner` is the prototype of vitest's runner. */
export function setUp(runner: Runner, file: string): void {
  tapes = new TestFile(file, vitestRerun);
  if (patched.has(runner)) return;
  patched.add(runner);
  const steps = { onBeforeRunSuite: beginSuite, onAfterRunSuite: endSuite, onBeforeTryTask: beginTest };
  for (const [name, step] of Object.entries(steps)) {
    const real = runner[name as Method];
    runner[name as Method] = function (task, ...rest) {
      step(task);
      return real?.call(this, task, ...rest);
    };
  }
}

function beginSuite(suite: Task): void {
  tapes.list(suite, suite.tasks ?? [], (task) => task.name);
  if (suite.result?.state !== "fail" && ["run", "queued"].includes(suite.mode)) {
    try {
      const tape = tapes.begin(suite, "hooks", parentOf(suite));
      if (suite.concurrent) tape.enter();
      return;
    } catch (error) {
      fail(suite, [error as Error]);
    }
  }
  // Nothing in it runs, and vitest will not say that it has ended.
  if (suite === suite.file) fail(suite, tapes.end(failureOf(suite)));
}

function endSuite(suite: Task): void {
  const errors = [tapes.close(suite, failureOf(suite)) ?? []].flat();
  fail(suite, suite === suite.file ? [...errors, ...unreported.splice(0), ...tapes.end()] : errors);
}

function beginTest(test: Task): void {
  tapes.close(test, SKIPPED); // An earlier try has been cut short.
  tapes.begin(test, "test", parentOf(test)).enter();
  // These run last to first, after the hooks and the fixtures' clean-up.
  test.onFinished = [() => endTest(test), ...(test.onFinished ?? [])];
}

function endTest(test: Task): void {
  const { state, pending, errors } = test.result ?? {};
  const isSkipped = pending || state === "skip";
  const hasFailed = (state === "fail") !== Boolean(test.fails);
  const error = tapes.close(test, isSkipped ? SKIPPED : hasFailed ? { error: errors?.at(-1) } : undefined);
  if (!error) return;
  if (isSkipped) return void unreported.push(error);
  test.fails = false; // A miss is not the failure that it expects.
  if (!errors?.some((each) => "message" in each && each.message === error.message) || state !== "fail") {
    throw error;
  }
}

function parentOf(task: Task): Task | undefined {
  return task === task.file ? undefined : (task.suite ?? task.file);
}

function failureOf(suite: Task): Failure {
  const error = suite.result?.errors?.[0];
  return error && { error };
}

function fail(suite: Task, errors: Error[]): void {
  if (!errors.length) return;
  const plain = errors.map(({ name, message }) => ({ name, message, stack: `${name}: ${message}` }));
  suite.result = { ...suite.result, state: "fail", errors: [...(suite.result?.errors ?? []), ...plain] };
}
