"use strict";
/**
 * Take over the connections of `http`, `https`, `fetch` and every copy of undici.
 *
 * A client still writes its request and parses the response, so redirects, cookies, codings and aborts need
 * no imitation, and what a mocking library answers never gets here. Each request on a kept connection has its
 * own claim. This folder imports only Node, since the Python package ships it too.
 */
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.route = route;
const node_async_hooks_1 = require("node:async_hooks");
const node_diagnostics_channel_1 = require("node:diagnostics_channel");
const node_http_1 = __importDefault(require("node:http"));
const node_http2_1 = __importDefault(require("node:http2"));
const node_https_1 = __importDefault(require("node:https"));
const node_module_1 = require("node:module");
const node_net_1 = __importDefault(require("node:net"));
const node_stream_1 = require("node:stream");
const node_tls_1 = __importDefault(require("node:tls"));
const datagrams_js_1 = require("./datagrams.js");
const exchange_js_1 = require("./exchange.js");
const sockets_js_1 = require("./sockets.js");
const wrap_js_1 = require("./wrap.js");
const ROUTERS = Symbol.for("fieldtape.routers");
const { nextTick } = process;
const routers = [];
const targets = new WeakMap();
const claims = new WeakMap();
/** For each socket that is taken over, the function that begins its next request. */
const taken = new WeakMap();
/** The servers whose clients a mocking library has taken. It connects later for what it lets by. */
const mocked = new Set();
const servers = new Set();
/** undici makes its request some turns after the call of `fetch`, whose site is gone by then. */
const fetching = new node_async_hooks_1.AsyncLocalStorage();
/** Who is connecting at this moment. */
let connecting;
let isHttp2 = false;
/** Send requests to a router. The npm package and the preload share the hooks, and the later is asked first. */
function route(router) {
    const shared = Reflect.get(node_net_1.default, ROUTERS);
    (shared ?? routers).unshift(router);
    if (shared)
        return;
    Reflect.set(node_net_1.default, ROUTERS, routers);
    hookSockets();
    hookHttp();
    hookHttp2();
    hookUndici();
    (0, datagrams_js_1.hookDatagrams)(judgeHere);
}
function claim() {
    return routers.reduce((found, router) => found ?? router.claim(), undefined);
}
function judgeHere() {
    return routers.map((each) => each.judge()).find(Boolean);
}
function asClient(connect) {
    connecting = "client";
    try {
        return connect();
    }
    finally {
        connecting = undefined;
    }
}
function hookSockets() {
    const { _normalizeArgs } = node_net_1.default;
    (0, wrap_js_1.wrap)(node_net_1.default.Socket.prototype, "connect", (real, words, socket) => {
        let who = connecting;
        connecting = undefined;
        const [target, onConnect] = (Array.isArray(words[0]) ? words[0] : _normalizeArgs(words));
        const server = target.path || `${target.host}:${target.port}`;
        if ((0, exchange_js_1.isMocked)(socket)) {
            if (who)
                mocked.add(server);
            return (0, datagrams_js_1.withLookUps)(() => real(...words));
        }
        if (!who && mocked.has(server))
            who = "mock";
        targets.set(socket, target);
        const first = who && claim();
        const judge = who || isOwnServer(target) ? undefined : judgeHere();
        const verdict = judge && (0, sockets_js_1.guard)(socket, target, isHttp2, judge);
        const connect = () => (0, datagrams_js_1.withLookUps)(() => real(...words));
        if (!first && !verdict)
            return connect();
        Reflect.set(socket, "connecting", true);
        const origin = originOf(socket instanceof node_tls_1.default.TLSSocket ? "https:" : "http:", target.host, target.port);
        if (first)
            takeOver(socket, who === "mock" ? origin : undefined)(first, origin);
        if (verdict)
            (0, sockets_js_1.obey)(verdict, socket, connect);
        else if (who === "client")
            pretend(socket, onConnect); // Told that, a mock would use the socket's handle.
        return socket;
    });
    // TLS in a live tunnel would use the handle of its socket, and one that is taken over has none.
    (0, wrap_js_1.wrap)(node_tls_1.default, "connect", (real, words) => {
        const socket = words[0]?.socket;
        if (socket && taken.has(socket)) {
            words[0] = { ...words[0], socket: node_stream_1.Duplex.from({ readable: socket, writable: socket }) };
        }
        return real(...words);
    });
    (0, wrap_js_1.wrap)(node_net_1.default.Server.prototype, "listen", (real, words, server) => {
        servers.add(server.once("close", () => servers.delete(server)));
        return real(...words);
    });
}
function isOwnServer({ host, port, path }) {
    return [...servers].some((server) => {
        const address = server.address();
        if (path || typeof address === "string")
            return address === path;
        return address?.port === Number(port) && (0, sockets_js_1.isLoopback)(host ?? "localhost");
    });
}
/** Act as if connected. A failure to connect belongs to a request, which the client has yet to write. */
function pretend(socket, onConnect) {
    const isSecure = socket instanceof node_tls_1.default.TLSSocket;
    if (onConnect && !isSecure)
        socket.once("connect", onConnect); // That of TLS would start the handshake.
    nextTick(() => {
        if (socket.destroyed)
            return;
        Object.assign(socket, { connecting: false }, isSecure && { authorized: true, secureConnecting: false });
        for (const event of isSecure ? ["connect", "ready", "secureConnect"] : ["connect", "ready"]) {
            socket.emit(event);
        }
    });
}
function originOf(protocol, host, port) {
    return `${protocol}//${host && node_net_1.default.isIPv6(host) ? `[${host}]` : host || "localhost"}${port ? `:${port}` : ""}`;
}
function takeOver(socket, mockedOrigin) {
    let exchange;
    let start;
    const begin = (claim, origin) => {
        exchange?.close();
        exchange = undefined;
        start = () => new exchange_js_1.Exchange(socket, serverAt(origin, targets.get(socket)), claim);
    };
    const _writeGeneric = (many, data, encoding, done) => {
        for (const each of (many ? data : [{ chunk: data, encoding }])) {
            const bytes = Buffer.from(each.chunk, each.encoding);
            // A mocking library reuses its connection without a word.
            if (mockedOrigin && exchange && (0, sockets_js_1.startsRequest)(bytes))
                begin(claim(), mockedOrigin);
            exchange ??= start();
            exchange.write(bytes);
        }
        done();
    };
    const pass = (name) => () => {
        exchange?.real?.[name]();
        return socket;
    };
    const _final = (done) => {
        exchange?.real?.end();
        done();
    };
    socket._handle?.readStop?.();
    socket._handle?.unref?.();
    Object.assign(socket, { _writeGeneric, _final, _read() { }, ref: pass("ref"), unref: pass("unref") });
    socket.once("close", () => exchange?.close());
    taken.set(socket, begin);
    return begin;
}
function serverAt(origin, known) {
    const url = new URL(origin);
    const isSecure = url.protocol === "https:";
    const [host, port] = [url.hostname.replace(/^\[|\]$/g, ""), Number(url.port) || (isSecure ? 443 : 80)];
    const given = known ?? { host, port, servername: node_net_1.default.isIP(host) ? undefined : host };
    const target = { ...given, timeout: undefined, signal: undefined, ALPNProtocols: ["http/1.1"] };
    const connect = () => (isSecure ? node_tls_1.default.connect(target) : node_net_1.default.connect(target));
    const path = target.path || undefined;
    const isOwn = isOwnServer(target);
    const ports = [...servers].flatMap((server) => server.address()?.port ?? []);
    return { origin: url.origin, host, port, path, isOwn, ports, connect: () => (0, datagrams_js_1.withLookUps)(connect) };
}
/** A request is about to be written to a socket. That of a mocking library is left alone. */
function assign(socket, claim, origin) {
    const isReal = socket._handle && !(0, exchange_js_1.isMocked)(socket);
    const begin = taken.get(socket) ?? (claim && isReal && takeOver(socket));
    if (begin)
        begin(claim, origin);
}
function portIn(hostHeader) {
    return /:(\d+)$/.exec(String(hostHeader))?.[1];
}
function hookHttp() {
    const ports = new WeakMap();
    for (const { prototype } of [node_http_1.default.Agent, node_https_1.default.Agent]) {
        (0, wrap_js_1.wrap)(prototype, "createConnection", (real, words) => asClient(() => real(...words)));
    }
    (0, wrap_js_1.wrap)(node_http_1.default.Agent.prototype, "addRequest", (real, words) => {
        claims.set(words[0], claim());
        ports.set(words[0], words[1]?.port);
        return real(...words);
    });
    (0, wrap_js_1.wrap)(node_http_1.default.ClientRequest.prototype, "onSocket", (real, words, request) => {
        const [socket] = words;
        if (socket) {
            const origin = originOf(request.protocol, request.host, ports.get(request) ?? portIn(request.getHeader("host")));
            assign(socket, claims.has(request) ? claims.get(request) : claim(), origin);
        }
        return real(...words);
    });
}
function hookHttp2() {
    (0, wrap_js_1.wrap)(node_http2_1.default, "connect", (real, words) => {
        isHttp2 = true;
        try {
            return real(...words);
        }
        finally {
            isHttp2 = false;
        }
    });
    (0, node_module_1.syncBuiltinESMExports)();
}
function hookUndici() {
    (0, node_diagnostics_channel_1.subscribe)("undici:request:create", (message) => {
        const { request } = message;
        const own = claim();
        claims.set(request, own && { ...own, site: own.site ?? fetching.getStore()?.site });
        if (own)
            request.idempotent = false; // That keeps it out of a pipeline.
    });
    (0, node_diagnostics_channel_1.subscribe)("undici:client:beforeConnect", () => {
        connecting = "client";
        nextTick(() => (connecting = undefined));
    });
    (0, node_diagnostics_channel_1.subscribe)("undici:client:sendHeaders", (message) => {
        const { request, socket } = message;
        assign(socket, claims.get(request), String(request.origin));
    });
    if (!globalThis.fetch)
        return;
    (0, wrap_js_1.wrap)(globalThis, "fetch", (real, words) => {
        const own = claim();
        if (!own)
            return real(...words);
        return Promise.resolve(fetching.run(own, real, ...words)).catch((error) => {
            throw exchange_js_1.reports.has(error?.cause) ? error.cause : error; // "fetch failed" would hide the report.
        });
    });
}
