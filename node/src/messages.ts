/** The questions that the engine takes, by `op`, each with its answer. replay/engine has the other half. */
export interface Ops {
  hello: [object, { protocol: number }];
  open: [
    { name: string; options: object; optional: boolean; file?: string; runner: string } & Variables & Told,
    { tape: number; records: boolean; notices: string[] },
  ];
  /** `failure` names the test's error. Throws if any call has missed. */
  close: [{ tape: number; failure?: string }, { notices: string[]; saved: string | null }];
  /** Throws a miss, which the tape also keeps for its end. */
  miss: [{ tape: number; message: string }, never];
  /** The Unix socket that takes this tape's requests, from hooks/http/exchange.ts. */
  http: [{ tape: number; env: object }, { socket: string }];
  /** Whether `passthrough` names a host with its port, or the path of a socket. */
  passes: [{ tape: number; server: string }, { live: boolean }];
  /** Throws if a test that judges new recordings must not make this call outside a tape. */
  untaped: [{ argv: string[]; cwd: string } | { server: string }, object];
  /** By how many milliseconds the tape's clock is ahead of the real one. */
  clock: [{ tape: number }, { offset: number }];
  join: [object, Line];
  spawn: [Spawn & { tape: number }, Plan];
  /** `code` is a failure to start, such as "ENOENT". A shim that is `absent` has run nothing. */
  started: [{ ticket: string }, { code?: string | null; absent?: true }];
  /** The caller has seen the child end, so the next in the recorded order may. */
  ended: [{ ticket: string }, object];
}

interface Variables {
  /** As the test sees them. */
  env: object;
  /** As a child gets them by default. They differ under jest. */
  inherited: object;
}

/** What a runner's set-up gives a tape to. The engine names the cassette after it. */
export interface Own {
  part: "test" | "hooks" | "import";
  titles: string[];
  /** For each title, how many earlier siblings have it too. */
  twins: number[];
}

/** What only a runner's set-up knows. `rerun` is the command that runs the test again. */
export interface Told {
  own?: Own;
  rerun?: string[];
  /** The tape that it is opened in. */
  outer?: number;
}

/** The named pipes on which another thread can ask. */
export interface Line {
  questions: string;
  answers: string;
}

export type StdioKind = "pipe" | "ignore" | "inherit" | "ipc" | "given";

export interface Spawn {
  file: string;
  args: string[];
  /** The command as it is stored. */
  argv: string[];
  cwd: string;
  env: string[];
  stdio: StdioKind[];
  /** In base64. */
  input?: string;
  sync: boolean;
  detached: boolean;
  site?: string;
}

/** Start the real child with these variables, or this in its place. With a ticket, ask `started` next. */
export type Plan = { live: string[] } | { args: [string, ...string[]]; cwd?: string; ticket?: string };
