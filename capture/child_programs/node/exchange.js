"use strict";
/**
 * Serve one request that a client writes to its socket. capture/child_programs/node/link.py is the other end.
 *
 * The link gets a line of JSON and then the request's own bytes. All else, both ways, is in frames: a letter,
 * a length and the data. The real connection is made here, so agents, authorities and look-ups are Node's.
 */
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.Exchange = exports.reports = exports.watched = void 0;
exports.isMocked = isMocked;
exports.reportOn = reportOn;
const node_net_1 = __importDefault(require("node:net"));
const node_timers_1 = require("node:timers");
const errors_js_1 = require("./errors.js");
const made_js_1 = require("./made.js");
const HEAD = 5;
const MOCKED = "A mocking library has taken the real connection, and its answer would be stored as a capture.\n\n" +
    "Load fieldtape before that library, as in: node --require fieldtape";
const connectUnhooked = node_net_1.default.Socket.prototype.connect;
const later = node_timers_1.setImmediate; // Taken now, since tests fake the timers.
/** The sockets whose first write the guard looks at. */
exports.watched = new WeakSet();
/** The errors that are a tape's reports. */
exports.reports = new WeakSet();
/** Whether another library takes what is written to a socket. */
function isMocked(socket) {
    return Object.hasOwn(socket, "_writeGeneric") && !exports.watched.has(socket);
}
/** Connect beneath our hook, and beneath any that was put on top of it. */
function unhooked(connect) {
    const hooked = node_net_1.default.Socket.prototype.connect;
    node_net_1.default.Socket.prototype.connect = connectUnhooked;
    try {
        return connect();
    }
    finally {
        node_net_1.default.Socket.prototype.connect = hooked;
    }
}
/** Ask a tape about a connection that it cannot serve. Return its report, or nothing if that is live. */
function reportOn(connection, address) {
    return new Promise((resolve) => {
        const parts = [];
        unhooked(() => new node_net_1.default.Socket().connect(address))
            .on("data", (data) => parts.push(data))
            .on("error", () => { })
            .on("close", () => {
            const frame = Buffer.concat(parts);
            const report = frame.toString("utf8", HEAD) || "A connection's tape has ended, so nothing was sent.";
            resolve(frame.toString("latin1", 0, 1) === "L" ? undefined : report);
        })
            .write(`${JSON.stringify(connection)}\n`);
    });
}
class Exchange {
    client;
    server;
    claim;
    /** The connection to the real server, once there is one. */
    real;
    link;
    written = [];
    state = "asking";
    failure;
    constructor(client, server, claim) {
        this.client = client;
        this.server = server;
        this.claim = claim;
        try {
            const address = claim?.address(server.origin, server.isOwn);
            if (address)
                this.ask(address);
            else
                this.goLive();
        }
        catch (error) {
            this.refuse(error);
        }
    }
    write(data) {
        if (this.state === "live")
            this.real?.write(data);
        if (this.state !== "asking")
            return;
        this.written.push(data);
        this.link?.write(data);
    }
    /** The client has left, or has gone on to its next request. */
    close() {
        this.state = "over";
        this.link?.end().resume();
        this.real?.destroy();
    }
    ask(address) {
        const { origin, path, ports } = this.server;
        const link = unhooked(() => new node_net_1.default.Socket().connect(address));
        this.link = link;
        link.write(`${JSON.stringify({ origin, path, site: this.claim?.site, ports, made: (0, made_js_1.takeMade)() })}\n`);
        const steps = [];
        // One step a turn, so that the client has read each chunk before the next, or a failure, comes.
        const next = () => {
            if (this.state !== "over" && this.state !== "live")
                steps[0]?.();
            steps.shift();
            if (steps.length)
                later(next);
        };
        const queue = (step) => steps.push(step) === 1 && later(next);
        let rest = Buffer.alloc(0);
        link.on("data", (data) => {
            rest = Buffer.concat([rest, data]);
            while (rest.length >= HEAD && rest.length >= HEAD + rest.readUInt32BE(1)) {
                const frame = rest.subarray(0, HEAD + rest.readUInt32BE(1));
                rest = rest.subarray(frame.length);
                queue(() => this.receive(frame.toString("latin1", 0, 1), frame.subarray(HEAD)));
            }
        });
        link.on("error", ({ syscall }) => {
            const message = `The request to ${origin} could not reach its tape, which may have ended.`;
            if (syscall === "connect")
                this.refuse(this.claim?.error(message));
        });
        link.on("close", () => queue(() => this.give(null)));
    }
    receive(letter, data) {
        const { host, port } = this.server;
        this.claim?.onAnswer?.();
        if (letter === "D")
            this.give(data);
        if (letter === "L")
            this.goLive();
        if (letter === "R")
            this.record();
        if (letter === "K")
            this.close(); // The response is whole, and the connection is kept.
        if (letter === "M")
            this.refuse(this.claim?.error(data.toString()));
        if (letter === "F")
            this.client.destroy(this.failure ?? (0, errors_js_1.toError)(JSON.parse(data.toString()), host, port));
    }
    give(data) {
        this.client._unrefTimer(); // It is not idle.
        this.client.push(data);
    }
    refuse(error) {
        this.state = "over";
        exports.reports.add(error);
        later(() => this.client.destroy(error));
    }
    connect() {
        try {
            this.real = unhooked(this.server.connect);
        }
        catch (error) {
            this.client.destroy(error);
        }
        for (const data of this.written.splice(0))
            this.real?.write(data);
        return this.real;
    }
    goLive() {
        this.state = "live";
        this.link?.destroy();
        this.connect()
            ?.on("data", (data) => this.give(data))
            .on("end", () => this.give(null))
            .on("error", (error) => this.client.destroy(error));
    }
    /** The response goes round by the tape, so the client has nothing that is not recorded yet. */
    record() {
        this.state = "recording";
        const send = (letter, data) => {
            const head = Buffer.alloc(HEAD, letter);
            head.writeUInt32BE(data.length, 1);
            if (this.link?.writable)
                this.link.write(Buffer.concat([head, data]));
        };
        let stage = "connect";
        this.connect()
            ?.on("connect", () => (stage = this.server.origin.startsWith("https:") ? "tls" : "open"))
            .on("secureConnect", () => (stage = "open"))
            .on("data", (data) => send("D", data))
            .on("end", () => send("D", Buffer.alloc(0)))
            .on("error", (error) => {
            this.failure = error;
            send("F", Buffer.from(JSON.stringify((0, errors_js_1.toFailure)(error, stage))));
        });
        if (this.real && isMocked(this.real))
            send("M", Buffer.from(MOCKED));
    }
}
exports.Exchange = Exchange;
