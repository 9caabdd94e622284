/** Refuse the connections that no tape can serve. The package and the preload follow this one rule. */

import type { Socket } from "node:net";
import tls from "node:tls";
import { watched } from "./exchange.js";

export type Target = tls.ConnectionOptions & { path?: string };
export type Writer = (many: boolean, data: unknown, encoding: BufferEncoding, done: () => void) => void;

/** A connection that is refused unless `passthrough` names it. */
export interface Unserved {
  what: string;
  /** The host and port, or the path. */
  server: string;
  /** What to put in `passthrough`. */
  name: string;
  isSecure: boolean;
}

/** The error that refuses a connection, or nothing if it is live. */
export type Verdict = Error | undefined | Promise<Error | undefined>;
export type Judge = (connection: Unserved) => Verdict;

export function startsRequest(data: string | Buffer): boolean {
  return /^[A-Z]{3,20} \S+ HTTP\/\d/.test(String(data.slice(0, 8192)));
}

export function isLoopback(host: string): boolean {
  return /^(localhost|.*\.localhost|(::ffff:)?127(\.\d+){3}|0\.0\.0\.0|::1?)$/i.test(host);
}

export function serverName(host: string, port: unknown): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Loopback and Unix sockets may carry anything but HTTP, so that a test database works. */
export function guard(socket: Socket, target: Target, isHttp2: boolean, judge: Judge): Verdict {
  const host = target.host ?? "localhost";
  const server = target.path || serverName(host, target.port);
  const isSecure = socket instanceof tls.TLSSocket;
  const ask = (what: string) => judge({ what, server, name: target.path || host, isSecure });
  if (isHttp2) return ask("node:http2");
  if (!target.path && !isLoopback(host)) return ask("a connection of node:net or node:tls");
  watched.add(socket);
  const write: Writer = Reflect.get(socket, "_writeGeneric");
  const _writeGeneric: Writer = (many, data, encoding, done) => {
    Reflect.deleteProperty(socket, "_writeGeneric");
    const first = (many ? (data as { chunk: unknown }[])[0]?.chunk : data) as string | Buffer;
    const isTunnel = String(first.slice(0, 8)) === "CONNECT ";
    const what = isTunnel ? "a tunnel through a proxy" : "HTTP on a bare socket";
    obey(startsRequest(first) ? ask(what) : undefined, socket, () =>
      write.call(socket, many, data, encoding, done),
    );
  };
  Object.assign(socket, { _writeGeneric });
  return undefined;
}

/** Go on, unless the verdict is an error. Nothing is sent while it is awaited. */
export function obey(verdict: Verdict, socket: Socket, goOn: () => void): void {
  if (!verdict) {
    goOn();
    return;
  }
  Promise.resolve(verdict)
    .then((refusal) => (refusal || socket.destroyed ? socket.destroy(refusal) : goOn()))
    .catch((error) => socket.destroy(error));
}
