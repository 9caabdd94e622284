/** Test fixtures captured from the real thing. This file and index.mts are the whole public API. */

import Module from "node:module";
import path from "node:path";
import type * as Core from "./core.js";

export type { OpenOptions, OpenTape, TapeOptions } from "./core.js";

// jest and vitest load this file anew in each sandbox. Node's own loader gives them all one core, which
// their mocks and fake timers do not reach.
const loader = Module as unknown as { _load(file: string): typeof Core };
const core = loader._load(path.join(__dirname, "core.js"));
core.sandbox.process = process;

export const tape: typeof Core.tape = core.tape;
export const openTape: typeof Core.openTape = core.openTape;
export const live: typeof Core.live = core.live;
export const FieldtapeError: typeof Core.FieldtapeError = core.FieldtapeError;
export type FieldtapeError = Core.FieldtapeError;
