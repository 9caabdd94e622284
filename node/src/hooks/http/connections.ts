/**
 * Take over the connections of `http`, `https`, `fetch` and every copy of undici.
 *
 * A client still writes its request and parses the response, so redirects, cookies, codings and aborts need
 * no imitation, and what a mocking library answers never gets here. Each request on a kept connection has its
 * own claim. This folder imports only Node, since the Python package ships it too.
 */

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { Duplex } from "node:stream";
import tls from "node:tls";
import { hookDatagrams, withLookUps } from "./datagrams.js";
import { type Claim, Exchange, isMocked, reports, type Server } from "./exchange.js";
import { guard, isLoopback, type Judge, obey, startsRequest, type Target, type Writer } from "./sockets.js";
import { wrap } from "./wrap.js";

export interface Router {
  /** Return the claim of a request that is made here, if it has a tape. */
  claim(): Claim | undefined;
  /** Return the judge of a connection that is made here and is no HTTP client's, if it has a tape. */
  judge(): Judge | undefined;
}

type Chunks = { chunk: string | Buffer; encoding: BufferEncoding }[];
type Inner = net.Socket & { _writeGeneric: Writer; _handle?: { readStop?(): void; unref?(): void } };
type Method = (this: unknown, ...words: never[]) => unknown;

const ROUTERS = Symbol.for("fieldtape.routers");
const { nextTick } = process;
const routers: Router[] = [];
const targets = new WeakMap<object, Target>();
const claims = new WeakMap<object, Claim | undefined>();
/** For each socket that is taken over, the function that begins its next request. */
const taken = new WeakMap<object, (claim: Claim | undefined, origin: string) => void>();
/** The servers whose clients a mocking library has taken. It connects later for what it lets by. */
const mocked = new Set<string>();
const servers = new Set<net.Server>();
/** undici makes its request some turns after the call of `fetch`, whose site is gone by then. */
const fetching = new AsyncLocalStorage<Claim | undefined>();
/** Who is connecting at this moment. */
let connecting: "client" | "mock" | undefined;
let isHttp2 = false;

/** Send requests to a router. The npm package and the preload share the hooks, and the later is asked first. */
export function route(router: Router): void {
  const shared: Router[] | undefined = Reflect.get(net, ROUTERS);
  (shared ?? routers).unshift(router);
  if (shared) return;
  Reflect.set(net, ROUTERS, routers);
  hookSockets();
  hookHttp();
  hookHttp2();
  hookUndici();
  hookDatagrams(judgeHere);
}

function claim(): Claim | undefined {
  return routers.reduce<Claim | undefined>((found, router) => found ?? router.claim(), undefined);
}

function judgeHere(): Judge | undefined {
  return routers.map((each) => each.judge()).find(Boolean);
}

function asClient<T>(connect: () => T): T {
  connecting = "client";
  try {
    return connect();
  } finally {
    connecting = undefined;
  }
}

function hookSockets(): void {
  const { _normalizeArgs } = net as unknown as { _normalizeArgs(words: unknown[]): unknown[] };
  wrap<net.Socket, unknown[]>(net.Socket.prototype, "connect", (real, words, socket) => {
    let who = connecting;
    connecting = undefined;
    const [target, onConnect] = (Array.isArray(words[0]) ? words[0] : _normalizeArgs(words)) as [
      Target,
      Method,
    ];
    const server = target.path || `${target.host}:${target.port}`;
    if (isMocked(socket)) {
      if (who) mocked.add(server);
      return withLookUps(() => real(...words));
    }
    if (!who && mocked.has(server)) who = "mock";
    targets.set(socket, target);
    const first = who && claim();
    const judge = who || isOwnServer(target) ? undefined : judgeHere();
    const verdict = judge && guard(socket, target, isHttp2, judge);
    const connect = () => withLookUps(() => real(...words));
    if (!first && !verdict) return connect();
    Reflect.set(socket, "connecting", true);
    const origin = originOf(socket instanceof tls.TLSSocket ? "https:" : "http:", target.host, target.port);
    if (first) takeOver(socket, who === "mock" ? origin : undefined)(first, origin);
    if (verdict) obey(verdict, socket, connect);
    else if (who === "client") pretend(socket, onConnect); // Told that, a mock would use the socket's handle.
    return socket;
  });
  // TLS in a live tunnel would use the handle of its socket, and one that is taken over has none.
  wrap<unknown, [Target?]>(tls, "connect", (real, words) => {
    const socket = words[0]?.socket;
    if (socket && taken.has(socket)) {
      words[0] = { ...words[0], socket: Duplex.from({ readable: socket, writable: socket }) };
    }
    return real(...words);
  });
  wrap<net.Server, unknown[]>(net.Server.prototype, "listen", (real, words, server) => {
    servers.add(server.once("close", () => servers.delete(server)));
    return real(...words);
  });
}

function isOwnServer({ host, port, path }: Target): boolean {
  return [...servers].some((server) => {
    const address = server.address();
    if (path || typeof address === "string") return address === path;
    return address?.port === Number(port) && isLoopback(host ?? "localhost");
  });
}

/** Act as if connected. A failure to connect belongs to a request, which the client has yet to write. */
function pretend(socket: net.Socket, onConnect?: Method): void {
  const isSecure = socket instanceof tls.TLSSocket;
  if (onConnect && !isSecure) socket.once("connect", onConnect); // That of TLS would start the handshake.
  nextTick(() => {
    if (socket.destroyed) return;
    Object.assign(socket, { connecting: false }, isSecure && { authorized: true, secureConnecting: false });
    for (const event of isSecure ? ["connect", "ready", "secureConnect"] : ["connect", "ready"]) {
      socket.emit(event);
    }
  });
}

function originOf(protocol: string, host?: string | null, port?: number | string): string {
  return `${protocol}//${host && net.isIPv6(host) ? `[${host}]` : host || "localhost"}${port ? `:${port}` : ""}`;
}

function takeOver(
  socket: net.Socket,
  mockedOrigin?: string,
): (claim: Claim | undefined, origin: string) => void {
  let exchange: Exchange | undefined;
  let start: () => Exchange;
  const begin = (claim: Claim | undefined, origin: string) => {
    exchange?.close();
    exchange = undefined;
    start = () => new Exchange(socket, serverAt(origin, targets.get(socket)), claim);
  };
  const _writeGeneric: Writer = (many, data, encoding, done) => {
    for (const each of (many ? data : [{ chunk: data, encoding }]) as Chunks) {
      const bytes = Buffer.from(each.chunk as string, each.encoding);
      // A mocking library reuses its connection without a word.
      if (mockedOrigin && exchange && startsRequest(bytes)) begin(claim(), mockedOrigin);
      exchange ??= start();
      exchange.write(bytes);
    }
    done();
  };
  const pass = (name: "ref" | "unref") => () => {
    exchange?.real?.[name]();
    return socket;
  };
  const _final = (done: () => void) => {
    exchange?.real?.end();
    done();
  };
  (socket as Inner)._handle?.readStop?.();
  (socket as Inner)._handle?.unref?.();
  Object.assign(socket, { _writeGeneric, _final, _read() {}, ref: pass("ref"), unref: pass("unref") });
  socket.once("close", () => exchange?.close());
  taken.set(socket, begin);
  return begin;
}

function serverAt(origin: string, known?: Target): Server {
  const url = new URL(origin);
  const isSecure = url.protocol === "https:";
  const [host, port] = [url.hostname.replace(/^\[|\]$/g, ""), Number(url.port) || (isSecure ? 443 : 80)];
  const given = known ?? { host, port, servername: net.isIP(host) ? undefined : host };
  const target = { ...given, timeout: undefined, signal: undefined, ALPNProtocols: ["http/1.1"] };
  const connect = () => (isSecure ? tls.connect(target) : net.connect(target as net.NetConnectOpts));
  const path = target.path || undefined;
  const isOwn = isOwnServer(target);
  const ports = [...servers].flatMap((server) => (server.address() as net.AddressInfo | null)?.port ?? []);
  return { origin: url.origin, host, port, path, isOwn, ports, connect: () => withLookUps(connect) };
}

/** A request is about to be written to a socket. That of a mocking library is left alone. */
function assign(socket: net.Socket, claim: Claim | undefined, origin: string): void {
  const isReal = (socket as Inner)._handle && !isMocked(socket);
  const begin = taken.get(socket) ?? (claim && isReal && takeOver(socket));
  if (begin) begin(claim, origin);
}

function portIn(hostHeader: unknown): string | undefined {
  return /:(\d+)$/.exec(String(hostHeader))?.[1];
}

function hookHttp(): void {
  const ports = new WeakMap<object, number>();
  for (const { prototype } of [http.Agent, https.Agent]) {
    wrap(prototype, "createConnection", (real, words) => asClient(() => real(...words)));
  }
  wrap<unknown, [object, { port: number }]>(http.Agent.prototype, "addRequest", (real, words) => {
    claims.set(words[0], claim());
    ports.set(words[0], words[1]?.port);
    return real(...words);
  });
  wrap<http.ClientRequest, [net.Socket?]>(
    http.ClientRequest.prototype,
    "onSocket",
    (real, words, request) => {
      const [socket] = words;
      if (socket) {
        const origin = originOf(
          request.protocol,
          request.host,
          ports.get(request) ?? portIn(request.getHeader("host")),
        );
        assign(socket, claims.has(request) ? claims.get(request) : claim(), origin);
      }
      return real(...words);
    },
  );
}

function hookHttp2(): void {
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

function hookUndici(): void {
  type Message = { request: { origin: string | URL; idempotent: boolean }; socket: net.Socket };
  subscribe("undici:request:create", (message) => {
    const { request } = message as Message;
    const own = claim();
    claims.set(request, own && { ...own, site: own.site ?? fetching.getStore()?.site });
    if (own) request.idempotent = false; // That keeps it out of a pipeline.
  });
  subscribe("undici:client:beforeConnect", () => {
    connecting = "client";
    nextTick(() => (connecting = undefined));
  });
  subscribe("undici:client:sendHeaders", (message) => {
    const { request, socket } = message as Message;
    assign(socket, claims.get(request), String(request.origin));
  });
  if (!globalThis.fetch) return;
  wrap(globalThis, "fetch", (real, words) => {
    const own = claim();
    if (!own) return real(...words);
    return Promise.resolve(fetching.run(own, real, ...words)).catch((error) => {
      throw reports.has(error?.cause) ? error.cause : error; // "fetch failed" would hide the report.
    });
  });
}
