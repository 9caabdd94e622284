/**
 * The tapes that a runner's set-up opens: one for a file's import, for each group's hooks, and for each test.
 *
 * They nest. A test runs in its tape's context, so that concurrent tests stay apart and a late call cannot
 * reach the next test. Hooks run in none, so that a server which they start serves each test from its tape.
 */

import type { Own } from "../messages.js";
import { type OwnTape, openOwnTape, strays } from "../tapes.js";

type Place = Omit<Own, "part">;
export type Failure = { error: unknown } | undefined;
/** The words of the command that runs one test or group again. */
export type Rerun = (file: string, titles: string[], isTest: boolean) => string[];

const TOP: Place = { titles: [], twins: [] };
export const FAILED = { error: undefined };
/** A test that has skipped itself halfway does not replace its cassette either. */
export const SKIPPED = { error: { name: "a skip" } };

let current: TestFile | undefined;

/** The tapes of one test file, each under the runner's own object for its test or group. */
export class TestFile {
  private readonly tapes = new Map<object, OwnTape>();
  private readonly places = new WeakMap<object, Place>();
  private readonly listings = new WeakMap<object, { seen: Map<string, number>; length: number }>();

  constructor(
    private readonly file: string,
    private readonly rerun: Rerun,
  ) {
    current?.end(FAILED); // That one failed to load, and its runner did not say so.
    current = this;
    this.open(this, "import", TOP);
  }

  /** Note a group's new children, in the order in which they were written. */
  list<Child extends object>(group: object, children: readonly Child[], titleOf: (child: Child) => string) {
    const { titles, twins } = this.places.get(group) ?? TOP;
    const listing = this.listings.get(group) ?? { seen: new Map<string, number>(), length: 0 };
    const { seen, length } = listing;
    this.listings.set(group, { seen, length: children.length });
    for (const child of children.slice(length)) {
      const title = titleOf(child);
      const twin = seen.get(title) ?? 0;
      seen.set(title, twin + 1);
      this.places.set(child, { titles: [...titles, title], twins: [...twins, twin] });
    }
  }

  /** Return the tape of a test or of a group's hooks, which is opened inside its parent's if need be. */
  begin(task: object, part: Own["part"], parent?: object | null): OwnTape {
    return this.tapes.get(task) ?? this.open(task, part, this.places.get(task) ?? TOP, parent);
  }

  tapeOf(task?: object | null): OwnTape | undefined {
    return task ? this.tapes.get(task) : undefined;
  }

  /** Close a task's tape, and return the error that must fail the task, if any. */
  close(task: object, failure?: Failure): Error | undefined {
    const tape = this.tapes.get(task);
    this.tapes.delete(task);
    try {
      // Each runner has its own way to avoid showing a miss twice, and must know of it either way.
      tape?.close(failure && { error: { name: (failure.error as Error | undefined)?.name } });
      return undefined;
    } catch (error) {
      delete (error as Error).cause;
      return error as Error;
    }
  }

  /** Close all that is open, and return the errors that must fail the file. `failure` is that of its import. */
  end(failure?: Failure): Error[] {
    const unfinished = [...this.tapes.keys()].reverse();
    const errors = unfinished.map((task) => this.close(task, task === this ? failure : FAILED));
    return [...errors.filter((error) => error !== undefined), ...strays.splice(0)];
  }

  private open(task: object, part: Own["part"], place: Place, parent?: object | null): OwnTape {
    const rerun = this.rerun(this.file, place.titles, part === "test");
    const tape = openOwnTape(this.file, { ...place, part }, rerun, this.tapeOf(parent) ?? this.tapeOf(this));
    this.tapes.set(task, tape);
    return tape;
  }
}
