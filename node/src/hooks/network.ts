/** Send each request to its tape, and refuse the traffic that no tape can serve. */

import { AsyncResource } from "node:async_hooks";
import http2 from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import type { Socket } from "node:net";
import { callers, isUsers } from "../call_sites.js";
import { ask } from "../engine.js";
import { FieldtapeError } from "../errors.js";
import { currentTape, isTaped, miss, type Tape } from "../tapes.js";
import { isLoopback, route, startsRequest, type Target, type Writer, wrap } from "./http/connections.js";
import { type Claim, watched } from "./http/exchange.js";

const addresses = new WeakMap<Tape, string>();
let isHttp2 = false;

export function hookNetwork(): void {
  route({ claim, guard });
  wrap(http2, "connect", (real, words) => {
    isHttp2 = true;
    try {
      return real(...words);
    } finally {
      isHttp2 = false;
    }
  });
  syncBuiltinESMExports();
}

function claim(): Claim | undefined {
  if (!isTaped()) return undefined;
  const site = callers().find(isUsers);
  return {
    site: site && `${site.file}:${site.line}`,
    address: AsyncResource.bind((origin: string) => {
      const tape = currentTape(`a request to ${origin}`);
      if (tape && !addresses.has(tape)) addresses.set(tape, ask("http", { tape: tape.id }).socket);
      return tape && addresses.get(tape);
    }),
    error: (message) => new FieldtapeError(message, "Miss"),
  };
}

/** Loopback and Unix sockets may carry anything but HTTP, so that a test database works. */
function guard(socket: Socket, target: Target, isOwnServer: boolean): Error | undefined {
  if (!isTaped() || isOwnServer) return undefined;
  const host = target.host ?? "localhost";
  const server = target.path || `${host.includes(":") ? `[${host}]` : host}:${target.port}`;
  const refuse = AsyncResource.bind((what: string) => {
    try {
      const tape = currentTape(`a connection to ${server}`);
      if (!tape || ask("passes", { tape: tape.id, server }).live) return undefined;
      const fix = `To let it through: { passthrough: ["${target.path || host}"] }`;
      return miss(tape, `A tape cannot serve ${what}, so nothing was sent.\n\n  ${server}\n\n${fix}`);
    } catch (error) {
      return error as Error;
    }
  });
  if (isHttp2) return refuse("node:http2");
  if (!target.path && !isLoopback(host)) return refuse("a connection of node:net or node:tls");
  watched.add(socket);
  wrap<Socket, Parameters<Writer>>(socket, "_writeGeneric", (real, words) => {
    Reflect.deleteProperty(socket, "_writeGeneric");
    const [many, data] = words;
    const first = (many ? (data as { chunk: unknown }[])[0]?.chunk : data) as string | Buffer;
    const refusal = startsRequest(first) && refuse("HTTP on a bare socket");
    return refusal ? socket.destroy(refusal) : real(...words);
  });
  return undefined;
}
