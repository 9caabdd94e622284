/** Let `Date` show the time of the recording, by the clock that the engine keeps for each tape. */

import { ask, clockOffsets } from "../engine.js";
import { nearestTape } from "../tapes.js";
import { wrap } from "./http/wrap.js";

const realNow = Date.now;
const hooked = new WeakMap<DateConstructor, DateConstructor>();

/** Hook the `Date` of a sandbox, unless fake timers have taken its place. */
export function hookDate(realm: typeof globalThis): void {
  const real = realm.Date;
  if (!Function.prototype.toString.call(real).startsWith("function Date() { [native")) return;
  if (!hooked.has(real)) {
    const moved = new Proxy(real, {
      apply: () => String(new real(realNow() + offset())),
      construct: (_, words, target) =>
        Reflect.construct(real, words.length ? words : [realNow() + offset()], target),
    });
    wrap(real, "now", () => realNow() + offset());
    real.prototype.constructor = moved;
    hooked.set(real, moved);
  }
  realm.Date = hooked.get(real) ?? real;
}

/** Return by how many milliseconds the clock that is seen here is ahead of the real one. */
function offset(): number {
  const tape = nearestTape();
  if (!tape || tape.records) return 0;
  if (!clockOffsets.has(tape.id)) {
    try {
      clockOffsets.set(tape.id, ask("clock", { tape: tape.id }).offset);
    } catch {
      // A worker thread's tape has just ended, or the engine has, which the end of the tape reports.
    }
  }
  return clockOffsets.get(tape.id) ?? 0;
}
