"use strict";
/** Refuse the connections that no tape can serve. The package and the preload follow this one rule. */
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.startsRequest = startsRequest;
exports.isLoopback = isLoopback;
exports.serverName = serverName;
exports.guard = guard;
exports.obey = obey;
const node_tls_1 = __importDefault(require("node:tls"));
const exchange_js_1 = require("./exchange.js");
function startsRequest(data) {
    return /^[A-Z]{3,20} \S+ HTTP\/\d/.test(String(data.slice(0, 8192)));
}
function isLoopback(host) {
    return /^(localhost|.*\.localhost|(::ffff:)?127(\.\d+){3}|0\.0\.0\.0|::1?)$/i.test(host);
}
function serverName(host, port) {
    return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
/** Loopback and Unix sockets may carry anything but HTTP, so that a test database works. */
function guard(socket, target, isHttp2, judge) {
    const host = target.host ?? "localhost";
    const server = target.path || serverName(host, target.port);
    const isSecure = socket instanceof node_tls_1.default.TLSSocket;
    const ask = (what) => judge({ what, server, name: target.path || host, isSecure });
    if (isHttp2)
        return ask("node:http2");
    if (!target.path && !isLoopback(host))
        return ask("a connection of node:net or node:tls");
    exchange_js_1.watched.add(socket);
    const write = Reflect.get(socket, "_writeGeneric");
    const _writeGeneric = (many, data, encoding, done) => {
        Reflect.deleteProperty(socket, "_writeGeneric");
        const first = (many ? data[0]?.chunk : data);
        const isTunnel = String(first.slice(0, 8)) === "CONNECT ";
        const what = isTunnel ? "a tunnel through a proxy" : "HTTP on a bare socket";
        obey(startsRequest(first) ? ask(what) : undefined, socket, () => write.call(socket, many, data, encoding, done));
    };
    Object.assign(socket, { _writeGeneric });
    return undefined;
}
/** Go on, unless the verdict is an error. Nothing is sent while it is awaited. */
function obey(verdict, socket, goOn) {
    if (!verdict) {
        goOn();
        return;
    }
    Promise.resolve(verdict)
        .then((refusal) => (refusal || socket.destroyed ? socket.destroy(refusal) : goOn()))
        .catch((error) => socket.destroy(error));
}
