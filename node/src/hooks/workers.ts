/** Put a worker thread under the tape that it was started in. It loads the hooks before its own code. */

import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import threads from "node:worker_threads";
import { callers, isTooling } from "../call_sites.js";
import { ask, useLine } from "../engine.js";
import type { Line } from "../messages.js";
import { adopt, currentTape, isTaped, miss, type Tape } from "../tapes.js";

const KEY = "fieldtape";
const PRELOAD = `--require=${path.join(__dirname, "..", "core.js")}`;
const UNHOOKED =
  "A worker thread was started by a reference to Worker that is older than fieldtape, so its calls would " +
  "be live.\n\nLoad fieldtape first: node --require fieldtape. Or start the worker inside live().";

export function hookWorkers(): void {
  const inherited = threads.getEnvironmentData(KEY) as { tape: Tape; line: Line } | undefined;
  if (inherited) {
    threads.setEnvironmentData(KEY, undefined as never);
    useLine(inherited.line);
    adopt(inherited.tape);
  }
  const seen = new WeakSet<object>();
  threads.Worker = new Proxy(threads.Worker, {
    construct(real, [file, options], target) {
      const start = (chosen: unknown) => Reflect.construct(real, [file, chosen], target);
      const tape = isTaped() && !isTooling(callers()) ? currentTape("new Worker()") : undefined;
      const worker = tape ? startUnder(tape, options ?? {}, start) : start(options);
      seen.add(worker);
      return worker;
    },
  });
  syncBuiltinESMExports();
  process.on("worker", (worker) => {
    const isNodes = worker.constructor.name === "InternalWorker"; // It runs the hooks of module.register.
    if (seen.has(worker) || isNodes || !isTaped()) return;
    const tape = currentTape("new Worker()");
    if (tape) miss(tape, UNHOOKED);
    void worker.terminate();
  });
}

function startUnder(tape: Tape, options: threads.WorkerOptions, start: (options: object) => object): object {
  const flags = (options.execArgv ?? process.execArgv).filter((flag) => flag !== PRELOAD);
  threads.setEnvironmentData(KEY, { tape: { ...tape, outer: undefined }, line: ask("join", {}) });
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
