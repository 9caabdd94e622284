/**
 * Put hooks around each group and test of jest's tree, once the file has been collected.
 *
 * A set-up file cannot listen to jest's events, so this works on the state that jest keeps in the sandbox.
 */

import { promisify } from "node:util";
import { FieldtapeError } from "../errors.js";
import type { OwnTape } from "../tapes.js";
import { FAILED, type Failure, TestFile } from "./own_tapes.js";
import { jestRerun } from "./reruns.js";

type Body = (...words: unknown[]) => unknown;
interface Hook {
  type: string;
  fn: Body;
  parent: Group;
  asyncError: Error;
}
interface Group {
  type: "describeBlock";
  name: string;
  parent?: Group;
  children: (Group | Test)[];
  hooks: Hook[];
}
interface Test {
  type: "test";
  name: string;
  parent: Group;
  fn: Body;
  errors: unknown[];
  concurrent?: boolean;
  failing?: boolean;
  timeout?: number;
}
interface State {
  rootDescribeBlock: Group;
  currentlyRunningTest: Test | null;
  unhandledErrors: unknown[];
  testTimeout: number;
}
type Expect = { getState(): { testPath: string; suppressedErrors: unknown[] } };

const MISPLACED =
  'fieldtape/jest runs too early in "setupFiles", and needs jest\'s default runner.\n' +
  'In jest\'s configuration, move it to: "setupFilesAfterEnv": ["fieldtape/jest"]';

const files = new WeakSet<State>();

/** Begin the test file that runs in this sandbox. */
export function setUp(sandbox: object): void {
  const key = Object.getOwnPropertySymbols(sandbox).find((each) => each.description === "JEST_STATE_SYMBOL");
  const state: State | undefined = key && Reflect.get(sandbox, key);
  const expect: Expect | undefined = Reflect.get(sandbox, Symbol.for("$$jest-matchers-object")) && {
    getState: () => Reflect.get(sandbox, Symbol.for("$$jest-matchers-object")).state,
  };
  if (!state || !expect?.getState().testPath) throw new FieldtapeError(MISPLACED);
  if (files.has(state)) return;
  files.add(state);
  const file = new JestFile(state, expect);
  let hasStarted = false;
  Object.defineProperty(state, "hasStarted", {
    get: () => hasStarted,
    set(value) {
      hasStarted = value;
      if (value) file.start();
    },
  });
}

class JestFile {
  private readonly tapes: TestFile;
  private runsTests = false;

  constructor(
    private readonly state: State,
    private readonly expect: Expect,
  ) {
    this.tapes = new TestFile(expect.getState().testPath, jestRerun);
  }

  start(): void {
    const { state, tapes } = this;
    const root = state.rootDescribeBlock;
    const end = () => void state.unhandledErrors.push(...tapes.end());
    this.prepare(root);
    addHook(root, "beforeAll", () => {
      this.runsTests = true;
    });
    addHook(root, "beforeEach", () => void this.begin(state.currentlyRunningTest as Test));
    addHook(root, "afterEach", () => this.end(state.currentlyRunningTest as Test));
    addHook(root, "afterAll", end);
    setImmediate(() => this.runsTests || end()); // With every test skipped, no hook runs.
  }

  private prepare(group: Group): void {
    const { state, tapes } = this;
    tapes.list(group, group.children, (child) => child.name);
    for (const hook of group.hooks.filter(({ type }) => type.endsWith("Each"))) {
      hook.fn = around(hook.fn, (call) => within(tapes.tapeOf(state.currentlyRunningTest), call));
    }
    if (group.hooks.some(({ type }) => type.endsWith("All"))) this.tapeHooksOf(group);
    for (const child of group.children) {
      if (child.type === "describeBlock") this.prepare(child);
      else if (child.concurrent) child.fn = this.concurrent(child, child.fn);
      else child.fn = around(child.fn, (call) => within(tapes.tapeOf(child), call));
    }
  }

  /** jest gives the error of a beforeAll to each of the group's tests, and that of an afterAll to the file. */
  private tapeHooksOf(group: Group): void {
    const errors = this.state.unhandledErrors;
    let [hasFailed, known] = [false, 0];
    const noteSetUp = () => {
      hasFailed = allHaveFailed(group);
    };
    const noteTests = () => {
      known = errors.length;
    };
    group.hooks.push(hookOf(group, "beforeAll", noteSetUp));
    group.hooks.unshift(hookOf(group, "afterAll", noteTests));
    addHook(group, "beforeAll", () => void this.begin(group));
    addHook(group, "afterAll", () => {
      const error = this.tapes.close(group, hasFailed || errors.length > known ? FAILED : undefined);
      if (error) errors.push(error);
    });
  }

  private begin(task: Test | Group): OwnTape {
    let outer = task.parent;
    while (outer && !this.tapes.tapeOf(outer)) outer = outer.parent;
    return this.tapes.begin(task, task.type === "test" ? "test" : "hooks", outer);
  }

  private end(test: Test, failure?: Failure): void {
    const errors = [...test.errors, ...this.expect.getState().suppressedErrors].flat();
    const error = this.tapes.close(test, failure ?? (errors.length ? { error: errors[0] } : undefined));
    // It is added and not thrown, which `test.failing` would take for success.
    const isKnown = errors.some((each) => (each as Error | undefined)?.message === error?.message);
    if (error && !isKnown) test.errors.push(error);
  }

  /** jest runs no hooks around a concurrent test, and may learn of its time-out only later. */
  private concurrent(test: Test, body: Body): Body {
    if (!body.length) return around(body, (call) => this.runConcurrent(test, call));
    return (done) => {
      if (typeof done !== "function") return this.runConcurrent(test, body); // jest 29 gives no callback.
      return void this.runConcurrent(test, promisify(body)).then(() => done(), done as Body);
    };
  }

  private async runConcurrent(test: Test, call: () => unknown): Promise<unknown> {
    const tape = this.begin(test);
    const deadline = performance.now() + (test.timeout || this.state.testTimeout);
    let failure: Failure;
    try {
      return await tape.run(call);
    } catch (error) {
      failure = { error };
      throw error;
    } finally {
      const hasFailed = Boolean(failure) !== Boolean(test.failing) || performance.now() > deadline;
      this.end(test, hasFailed ? (failure ?? FAILED) : undefined);
    }
  }
}

/** Add a hook that runs outside all those of its type that the group has. */
function addHook(group: Group, type: string, fn: () => void): void {
  group.hooks[type.startsWith("before") ? "unshift" : "push"](hookOf(group, type, fn));
}

function hookOf(parent: Group, type: string, fn: () => void): Hook {
  return { type, fn, parent, asyncError: new Error() };
}

/** A proxy keeps the function's length and kind, by which jest tells callbacks and generators. */
function around(body: Body, wrap: (call: () => unknown) => unknown): Body {
  return new Proxy(body, { apply: (real, self, words) => wrap(() => Reflect.apply(real, self, words)) });
}

function within(tape: OwnTape | undefined, call: () => unknown): unknown {
  return tape ? tape.run(call) : call();
}

function allHaveFailed(task: Test | Group): boolean {
  return task.type === "test" ? task.errors.length > 0 : task.children.every(allHaveFailed);
}
