/** Note what this thread makes at random, as evidence that an id in a call was not typed. */

import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { wrap } from "./wrap.js";

/** capture/child_programs/node/made.py reads this. */
export interface Made {
  pid: number;
  /** Random bytes, in hex. */
  draws: string[];
  /** The digits of what `Math.random` gave, in the bases that ids are made with. */
  fractions: string[];
}

const [LONGEST, MOST_DRAWS, MOST_FRACTIONS] = [64, 20_000, 2000];
const draws: string[] = [];
const fractions: number[] = [];
const watched = new WeakSet<object>();

/** Return what has been made since the last call. */
export function takeMade(): Made {
  const digits = fractions.splice(0).flatMap((each) => [36, 16].map((base) => each.toString(base).slice(2)));
  return { pid: process.pid, draws: draws.splice(0), fractions: digits };
}

export function watchCrypto(): void {
  const note = (real: (...words: unknown[]) => unknown, words: unknown[]) => {
    const drawn = real(...words);
    if (typeof drawn === "string") keep(draws, drawn.replaceAll("-", ""), MOST_DRAWS);
    if (ArrayBuffer.isView(drawn) && drawn.byteLength <= LONGEST) {
      keep(draws, Buffer.from(drawn.buffer, drawn.byteOffset, drawn.byteLength).toString("hex"), MOST_DRAWS);
    }
    return drawn;
  };
  const webCrypto = Object.getPrototypeOf(crypto.webcrypto);
  for (const name of ["randomUUID", "randomBytes", "randomFillSync"]) wrap(crypto, name, note);
  for (const name of ["randomUUID", "getRandomValues"]) wrap(webCrypto, name, note);
  syncBuiltinESMExports();
}

/** Each of a runner's sandboxes has its own `Math`. */
export function watchMath(math: Math): void {
  if (watched.has(math)) return;
  watched.add(math);
  const real = math.random;
  math.random = function random() {
    return keep(fractions, real(), MOST_FRACTIONS);
  };
}

function keep<T>(list: T[], value: T, most: number): T {
  // The oldest stay too, since those made at import are in use throughout.
  if (list.length > most) list.splice(most / 4, most / 2);
  list.push(value);
  return value;
}
