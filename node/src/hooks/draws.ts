/** Note the random bytes that code draws, as evidence that an id in a call was made by this run. */

import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { draws } from "../engine.js";

const LONGEST = 64;
const MOST = 20_000;

export function hookDraws(): void {
  const webCrypto = Object.getPrototypeOf(crypto.webcrypto);
  for (const name of ["randomUUID", "randomBytes", "randomFillSync"]) watch(crypto, name);
  for (const name of ["randomUUID", "getRandomValues"]) watch(webCrypto, name);
  syncBuiltinESMExports();
}

function watch(owner: object, name: string): void {
  const apply = (real: () => unknown, self: unknown, words: unknown[]) => {
    const drawn = Reflect.apply(real, self, words);
    note(drawn);
    return drawn;
  };
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
}

function note(drawn: unknown): void {
  // The oldest stay too, since those made at import are in use throughout.
  if (draws.length > MOST) draws.splice(MOST / 4, MOST / 2);
  if (typeof drawn === "string") {
    draws.push(drawn.replaceAll("-", ""));
  } else if (ArrayBuffer.isView(drawn) && drawn.byteLength <= LONGEST) {
    draws.push(Buffer.from(drawn.buffer, drawn.byteOffset, drawn.byteLength).toString("hex"));
  }
}
