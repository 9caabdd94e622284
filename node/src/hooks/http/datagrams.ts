/** Refuse UDP and name look-ups that would leave this machine. No tape can serve those. */

import dgram from "node:dgram";
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback, type Judge, serverName } from "./sockets.js";
import { wrap } from "./wrap.js";

type Request = { oncomplete(status: number | string): void };
type Report = (error: Error) => void;
type Binding = { ChannelWrap: { prototype: object } };

const EAI_FAIL = -3004;
let isConnecting = false;

/** Make a connection that has been judged already, so that its own look-up goes ahead. */
export function withLookUps<T>(connect: () => T): T {
  const before = isConnecting;
  isConnecting = true;
  try {
    return connect();
  } finally {
    isConnecting = before;
  }
}

export function hookDatagrams(judgeHere: () => Judge | undefined): void {
  const ask = (what: string, name: string, server = name) =>
    isLoopback(name) ? undefined : judgeHere()?.({ what, server, name, isSecure: false });

  wrap<dgram.Socket, unknown[]>(dgram.Socket.prototype, "send", (real, words, socket) => {
    const [host, port] = destinationOf(socket, words);
    const verdict = ask("UDP", host, serverName(host, port));
    if (!verdict) return withLookUps(() => real(...words));
    const callback = words.find((word) => typeof word === "function") as Report | undefined;
    const report: Report = callback ?? ((error) => socket.emit("error", error));
    Promise.resolve(verdict)
      .then((refusal) => (refusal ? report(refusal) : withLookUps(() => real(...words))))
      .catch(report);
    return undefined;
  });

  const askName = (name: string) =>
    isConnecting || name === hostname() ? undefined : ask("a look-up of node:dns", name);
  wrap<unknown, [string]>(dns.promises, "lookup", (real, words) => {
    const verdict = words[0] && !isIP(words[0]) && askName(words[0]);
    if (!verdict) return real(...words);
    return Promise.resolve(verdict).then((refusal) => (refusal ? Promise.reject(refusal) : real(...words)));
  });
  syncBuiltinESMExports();
  // All other forms of `lookup` and `resolve` end in this binding, however they were imported.
  const names = (process as unknown as { binding(name: string): Binding }).binding("cares_wrap");
  const lookUp = (failure: number | string) => (real: (...words: unknown[]) => unknown, words: unknown[]) => {
    const [request, name] = words as [Request, string];
    const verdict = askName(name);
    if (!verdict) return real(...words);
    void Promise.resolve(verdict).then(
      (refusal) => (refusal || real(...words)) && request.oncomplete(failure),
    );
    return 0;
  };
  wrap(names, "getaddrinfo", lookUp(EAI_FAIL));
  const resolver = names.ChannelWrap.prototype;
  for (const method of Object.getOwnPropertyNames(resolver)) {
    if (/^query|^getHostByAddr$/.test(method)) wrap(resolver, method, lookUp("EREFUSED"));
  }
}

/** Return the host and the port that the arguments of `send` mean. */
function destinationOf(socket: dgram.Socket, words: unknown[]): [string, unknown] {
  try {
    const { address, port } = socket.remoteAddress();
    return [address, port];
  } catch {
    const at = words.length > 3 && typeof words[2] === "number" ? 3 : 1; // After an offset and a length.
    const host = words[at + 1];
    return [typeof host === "string" && host ? host : "localhost", words[at]];
  }
}
