/**
 * Serve one request that a client writes to its socket. capture/child_programs/node/link.py is the other end.
 *
 * The link gets a line of JSON and then the request's own bytes. All else, both ways, is in frames: a letter,
 * a length and the data. The real connection is made here, so agents, authorities and look-ups are Node's.
 */

import net from "node:net";
import { setImmediate } from "node:timers";
import { toError, toFailure } from "./errors.js";
import { takeMade } from "./made.js";

/** A request's place on a tape. */
export interface Claim {
  site?: string;
  /** Return the path of the tape's socket, or nothing if the request is live. Throws if it is refused. */
  address(origin: string, isOwnServer: boolean): string | undefined;
  /** Make the error for a report of the tape's. */
  error(message: string): Error;
  /** Called before each part of the answer is handed on. */
  onAnswer?(): void;
}

export interface Server {
  origin: string;
  host: string;
  port: number;
  path?: string;
  isOwn: boolean;
  /** The ports of this process's own servers. */
  ports: number[];
  connect(): net.Socket;
}

const HEAD = 5;
const MOCKED =
  "A mocking library has taken the real connection, and its answer would be stored as a capture.\n\n" +
  "Load fieldtape before that library, as in: node --require fieldtape";
const connectUnhooked = net.Socket.prototype.connect;
const later = setImmediate; // Taken now, since tests fake the timers.

/** The sockets whose first write the guard looks at. */
export const watched = new WeakSet<object>();
/** The errors that are a tape's reports. */
export const reports = new WeakSet<object>();

/** Whether another library takes what is written to a socket. */
export function isMocked(socket: net.Socket): boolean {
  return Object.hasOwn(socket, "_writeGeneric") && !watched.has(socket);
}

/** Connect beneath our hook, and beneath any that was put on top of it. */
function unhooked(connect: () => net.Socket): net.Socket {
  const hooked = net.Socket.prototype.connect;
  net.Socket.prototype.connect = connectUnhooked;
  try {
    return connect();
  } finally {
    net.Socket.prototype.connect = hooked;
  }
}

/** Ask a tape about a connection that it cannot serve. Return its report, or nothing if that is live. */
export function reportOn(connection: object, address: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const parts: Buffer[] = [];
    unhooked(() => new net.Socket().connect(address))
      .on("data", (data) => parts.push(data))
      .on("error", () => {})
      .on("close", () => {
        const frame = Buffer.concat(parts);
        const report = frame.toString("utf8", HEAD) || "A connection's tape has ended, so nothing was sent.";
        resolve(frame.toString("latin1", 0, 1) === "L" ? undefined : report);
      })
      .write(`${JSON.stringify(connection)}\n`);
  });
}

export class Exchange {
  /** The connection to the real server, once there is one. */
  real?: net.Socket;
  private link?: net.Socket;
  private readonly written: Buffer[] = [];
  private state: "asking" | "recording" | "live" | "over" = "asking";
  private failure?: Error;

  constructor(
    private readonly client: net.Socket,
    private readonly server: Server,
    private readonly claim?: Claim,
  ) {
    try {
      const address = claim?.address(server.origin, server.isOwn);
      if (address) this.ask(address);
      else this.goLive();
    } catch (error) {
      this.refuse(error as Error);
    }
  }

  write(data: Buffer): void {
    if (this.state === "live") this.real?.write(data);
    if (this.state !== "asking") return;
    this.written.push(data);
    this.link?.write(data);
  }

  /** The client has left, or has gone on to its next request. */
  close(): void {
    this.state = "over";
    this.link?.end().resume();
    this.real?.destroy();
  }

  private ask(address: string): void {
    const { origin, path, ports } = this.server;
    const link = unhooked(() => new net.Socket().connect(address));
    this.link = link;
    link.write(`${JSON.stringify({ origin, path, site: this.claim?.site, ports, made: takeMade() })}\n`);
    const steps: (() => void)[] = [];
    // One step a turn, so that the client has read each chunk before the next, or a failure, comes.
    const next = () => {
      if (this.state !== "over" && this.state !== "live") steps[0]?.();
      steps.shift();
      if (steps.length) later(next);
    };
    const queue = (step: () => void) => steps.push(step) === 1 && later(next);
    let rest: Buffer = Buffer.alloc(0);
    link.on("data", (data) => {
      rest = Buffer.concat([rest, data]);
      while (rest.length >= HEAD && rest.length >= HEAD + rest.readUInt32BE(1)) {
        const frame = rest.subarray(0, HEAD + rest.readUInt32BE(1));
        rest = rest.subarray(frame.length);
        queue(() => this.receive(frame.toString("latin1", 0, 1), frame.subarray(HEAD)));
      }
    });
    link.on("error", ({ syscall }: NodeJS.ErrnoException) => {
      const message = `The request to ${origin} could not reach its tape, which may have ended.`;
      if (syscall === "connect") this.refuse(this.claim?.error(message) as Error);
    });
    link.on("close", () => queue(() => this.give(null)));
  }

  private receive(letter: string, data: Buffer): void {
    const { host, port } = this.server;
    this.claim?.onAnswer?.();
    if (letter === "D") this.give(data);
    if (letter === "L") this.goLive();
    if (letter === "R") this.record();
    if (letter === "K") this.close(); // The response is whole, and the connection is kept.
    if (letter === "M") this.refuse(this.claim?.error(data.toString()) as Error);
    if (letter === "F") this.client.destroy(this.failure ?? toError(JSON.parse(data.toString()), host, port));
  }

  private give(data: Buffer | null): void {
    (this.client as unknown as { _unrefTimer(): void })._unrefTimer(); // It is not idle.
    this.client.push(data);
  }

  private refuse(error: Error): void {
    this.state = "over";
    reports.add(error);
    later(() => this.client.destroy(error));
  }

  private connect(): net.Socket | undefined {
    try {
      this.real = unhooked(this.server.connect);
    } catch (error) {
      this.client.destroy(error as Error);
    }
    for (const data of this.written.splice(0)) this.real?.write(data);
    return this.real;
  }

  private goLive(): void {
    this.state = "live";
    this.link?.destroy();
    this.connect()
      ?.on("data", (data) => this.give(data))
      .on("end", () => this.give(null))
      .on("error", (error) => this.client.destroy(error));
  }

  /** The response goes round by the tape, so the client has nothing that is not recorded yet. */
  private record(): void {
    this.state = "recording";
    const send = (letter: string, data: Buffer) => {
      const head = Buffer.alloc(HEAD, letter);
      head.writeUInt32BE(data.length, 1);
      if (this.link?.writable) this.link.write(Buffer.concat([head, data]));
    };
    let stage: "connect" | "tls" | "open" = "connect";
    this.connect()
      ?.on("connect", () => (stage = this.server.origin.startsWith("https:") ? "tls" : "open"))
      .on("secureConnect", () => (stage = "open"))
      .on("data", (data) => send("D", data))
      .on("end", () => send("D", Buffer.alloc(0)))
      .on("error", (error) => {
        this.failure = error;
        send("F", Buffer.from(JSON.stringify(toFailure(error, stage))));
      });
    if (this.real && isMocked(this.real)) send("M", Buffer.from(MOCKED));
  }
}
