/** Put a worker thread under the tapes of the thread that starts it. It loads the hooks before its own code. */

import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import threads from "node:worker_threads";
import { callers, isTooling } from "../call_sites.js";
import { ask, useLine } from "../engine.js";
import type { Line } from "../messages.js";
import { currentTape, inherit, isTaped, listeners, miss, type Tape, tapesForWorker } from "../tapes.js";

const KEY = "fieldtape";
const PRELOAD = `--require=${path.join(__dirname, "..", "core.js")}`;
const UNHOOKED =
  "A worker thread was started by a reference to Worker that is older than fieldtape, so its calls would " +
  "be live.\n\nLoad fieldtape first: node --require fieldtape. Or start the worker inside live().";

/** Shared memory for the ids of a worker's tapes: negative if it records, and 0 for none. */
type Slots = Int32Array;
/** A second tape is enough to refuse a call. */
const SLOTS = 2;

/** Return whether this thread is such a worker. */
export function hookWorkers(): boolean {
  const inherited = threads.getEnvironmentData(KEY) as { slots: Slots; line: Line } | undefined;
  if (inherited) {
    threads.setEnvironmentData(KEY, undefined as never);
    useLine(inherited.line);
    inherit(() => tapesIn(inherited.slots));
  }
  const seen = new WeakSet<object>();
  threads.Worker = new Proxy(threads.Worker, {
    construct(real, [file, options], target) {
      const start = (chosen: unknown) => Reflect.construct(real, [file, chosen], target);
      const tapes = isTooling(callers()) ? undefined : tapesForWorker();
      let worker: threads.Worker;
      if (!tapes) worker = start(options);
      else if (inherited) worker = startHooked(inherited.slots, options ?? {}, start);
      else worker = startUnder(tapes, options ?? {}, start);
      seen.add(worker);
      return worker;
    },
  });
  syncBuiltinESMExports();
  process.on("worker", (worker) => {
    const isNodes = worker.constructor.name === "InternalWorker"; // It runs the hooks of module.register.
    if (seen.has(worker) || isNodes || !isTaped()) return;
    const tape = currentTape("new Worker()");
    if (!tape) return;
    miss(tape, UNHOOKED);
    void worker.terminate();
  });
  return Boolean(inherited);
}

type Start = (options: object) => threads.Worker;

function startUnder(tapes: () => Tape[], options: threads.WorkerOptions, start: Start): threads.Worker {
  const slots = new Int32Array(new SharedArrayBuffer(SLOTS * Int32Array.BYTES_PER_ELEMENT));
  const publish = () => {
    const ids = tapes().map(({ id, records }) => (records ? -id : id));
    for (let at = 0; at < SLOTS; at++) Atomics.store(slots, at, ids[at] ?? 0);
  };
  publish();
  const worker = startHooked(slots, options, start);
  listeners.add(publish);
  return worker.once("exit", () => listeners.delete(publish));
}

function tapesIn(slots: Slots): Tape[] {
  const ids = Array.from(slots, (_, at) => Atomics.load(slots, at)).filter(Boolean);
  return ids.map((id) => ({ id: Math.abs(id), name: "of another thread", records: id < 0 }));
}

function startHooked(slots: Slots, options: threads.WorkerOptions, start: Start): threads.Worker {
  const flags = (options.execArgv ?? process.execArgv).filter((flag) => flag !== PRELOAD);
  threads.setEnvironmentData(KEY, { slots, line: ask("join", {}) });
  try {
    return start({ ...options, execArgv: [PRELOAD, ...flags] });
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    if (options.execArgv || code !== "ERR_WORKER_INVALID_EXEC_ARGV") throw error;
    // Flags for the whole process hold for the worker anyway, and only the error says which those are.
    const refused = message.slice(message.indexOf(": ") + 2).split(", ");
    return start({ ...options, execArgv: [PRELOAD, ...flags.filter((flag) => !refused.includes(flag))] });
  } finally {
    threads.setEnvironmentData(KEY, undefined as never);
  }
}
