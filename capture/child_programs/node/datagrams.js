"use strict";
/** Refuse UDP and name look-ups that would leave this machine. No tape can serve those. */
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.withLookUps = withLookUps;
exports.hookDatagrams = hookDatagrams;
const node_dgram_1 = __importDefault(require("node:dgram"));
const node_dns_1 = __importDefault(require("node:dns"));
const node_module_1 = require("node:module");
const node_net_1 = require("node:net");
const node_os_1 = require("node:os");
const sockets_js_1 = require("./sockets.js");
const wrap_js_1 = require("./wrap.js");
const EAI_FAIL = -3004;
let isConnecting = false;
/** Make a connection that has been judged already, so that its own look-up goes ahead. */
function withLookUps(connect) {
    const before = isConnecting;
    isConnecting = true;
    try {
        return connect();
    }
    finally {
        isConnecting = before;
    }
}
function hookDatagrams(judgeHere) {
    const ask = (what, name, server = name) => (0, sockets_js_1.isLoopback)(name) ? undefined : judgeHere()?.({ what, server, name, isSecure: false });
    (0, wrap_js_1.wrap)(node_dgram_1.default.Socket.prototype, "send", (real, words, socket) => {
        const [host, port] = destinationOf(socket, words);
        const verdict = ask("UDP", host, (0, sockets_js_1.serverName)(host, port));
        if (!verdict)
            return withLookUps(() => real(...words));
        const callback = words.find((word) => typeof word === "function");
        const report = callback ?? ((error) => socket.emit("error", error));
        Promise.resolve(verdict)
            .then((refusal) => (refusal ? report(refusal) : withLookUps(() => real(...words))))
            .catch(report);
        return undefined;
    });
    const askName = (name) => isConnecting || name === (0, node_os_1.hostname)() ? undefined : ask("a look-up of node:dns", name);
    (0, wrap_js_1.wrap)(node_dns_1.default.promises, "lookup", (real, words) => {
        const verdict = words[0] && !(0, node_net_1.isIP)(words[0]) && askName(words[0]);
        if (!verdict)
            return real(...words);
        return Promise.resolve(verdict).then((refusal) => (refusal ? Promise.reject(refusal) : real(...words)));
    });
    (0, node_module_1.syncBuiltinESMExports)();
    // All other forms of `lookup` and `resolve` end in this binding, however they were imported.
    const names = process.binding("cares_wrap");
    const lookUp = (failure) => (real, words) => {
        const [request, name] = words;
        const verdict = askName(name);
        if (!verdict)
            return real(...words);
        void Promise.resolve(verdict).then((refusal) => (refusal || real(...words)) && request.oncomplete(failure));
        return 0;
    };
    (0, wrap_js_1.wrap)(names, "getaddrinfo", lookUp(EAI_FAIL));
    const resolver = names.ChannelWrap.prototype;
    for (const method of Object.getOwnPropertyNames(resolver)) {
        if (/^query|^getHostByAddr$/.test(method))
            (0, wrap_js_1.wrap)(resolver, method, lookUp("EREFUSED"));
    }
}
/** Return the host and the port that the arguments of `send` mean. */
function destinationOf(socket, words) {
    try {
        const { address, port } = socket.remoteAddress();
        return [address, port];
    }
    catch {
        const at = words.length > 3 && typeof words[2] === "number" ? 3 : 1; // After an offset and a length.
        const host = words[at + 1];
        return [typeof host === "string" && host ? host : "localhost", words[at]];
    }
}
