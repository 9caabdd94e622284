/** The options of a tape. They mean what those of Python's `replay.use` do, and the engine checks them. */
export interface TapeOptions {
  /** Programs and hosts that stay live, and are not recorded. */
  passthrough?: readonly string[];
  /** Parts of a request that matching skips: names, JSON paths and patterns. */
  ignore?: readonly (string | RegExp)[];
  /** More variables and patterns to redact. */
  secrets?: readonly string[];
  /** Names, JSON paths and patterns that redaction leaves alone. */
  notSecret?: readonly string[];
  /** A note to store in the cassette, when it is recorded. */
  note?: string;
  /** Let the last of equal recordings answer again. */
  repeat?: boolean;
  /** What recordings that were never played lead to. */
  unused?: "warn" | "fail" | "ignore";
  /** The date that code sees on replay. By default it is "recorded", unless the cassette says otherwise. */
  clock?: "recorded" | "real";
  /** 0 plays at once, and 1 in real time. */
  pace?: number;
  /** Which of a cassette's separate runs to play, counted from 0. */
  take?: number;
  /** Fail every call after this many. */
  maxCalls?: number;
  /** Files and folders whose changes are recorded, and applied on replay. */
  watch?: readonly string[];
  /** Commands of a passthrough child to record and serve. */
  commands?: readonly string[];
  /** The variables that give a passthrough child its base URLs, each with the real URL. */
  upstream?: Readonly<Record<string, string>>;
  /** Send a passthrough child's HTTP through a forward proxy. */
  proxy?: boolean;
}

/** What a test runner's set-up can say beside those. */
export interface OpenOptions extends TapeOptions {
  /** A test that makes no call needs no cassette, and gets none. */
  optional?: boolean;
  /** The test's file. By default it is the caller's. */
  file?: string;
}
