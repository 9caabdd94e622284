/** Turn Node's network errors into the failures that a cassette names, and back. */

import { constants } from "node:os";

export interface Failure {
  name: string;
  message: string;
  /** Node's code. A failure that another language recorded has none. */
  raised?: string;
}

/** Each failure's usual code and system call. */
const USUAL: Record<string, [string, string]> = {
  refused: ["ECONNREFUSED", "connect"],
  unresolved: ["ENOTFOUND", "getaddrinfo"],
  unreachable: ["EHOSTUNREACH", "connect"],
  "connect-timeout": ["ETIMEDOUT", "connect"],
  timeout: ["ETIMEDOUT", "read"],
  reset: ["ECONNRESET", "read"],
};
const ERRNOS: Record<string, number | undefined> = { ...constants.errno, ENOTFOUND: 3008, EAI_AGAIN: 3001 };

export function toFailure(error: NodeJS.ErrnoException, stage: "connect" | "tls" | "open"): Failure {
  const said = { message: error.message, raised: error.code };
  if (stage !== "connect") return { name: stage === "tls" ? "tls" : "reset", ...said };
  if (error.syscall === "getaddrinfo") return { name: "unresolved", ...said };
  const name = Object.keys(USUAL).find((each) => USUAL[each]?.[0] === error.code);
  return { name: name ?? "unreachable", ...said };
}

export function toError({ name, message, raised }: Failure, host: string, port: number): Error {
  const own = /^[A-Z][A-Z0-9_]+$/.test(raised ?? "") ? raised : undefined;
  if (name === "tls") {
    const usual = message.includes("VERIFY_FAILED") ? "UNABLE_TO_VERIFY_LEAF_SIGNATURE" : "EPROTO";
    return Object.assign(new Error(message), { code: own ?? usual });
  }
  const [usual, syscall] = USUAL[name] ?? ["ECONNRESET", "read"];
  const code = own ?? usual;
  const address = host === "localhost" ? "127.0.0.1" : host;
  const [place, fields] =
    syscall === "connect"
      ? [` ${address}:${port}`, { address, port }]
      : syscall === "read"
        ? ["", {}]
        : [` ${host}`, { hostname: host }];
  const hasMessage = own && message !== name;
  const error = new Error(hasMessage ? message : `${syscall} ${code}${place}`);
  Object.assign(error, { errno: -(ERRNOS[code] ?? 0), code, syscall }, fields);
  // Node gives no message when it has tried several addresses.
  return own && !hasMessage ? Object.assign(new AggregateError([error], ""), { code }) : error;
}
