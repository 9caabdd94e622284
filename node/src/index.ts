/** Test fixtures captured from the real thing. This is the whole public API. */

export { FieldtapeError } from "./errors.js";
export type { OpenOptions, TapeOptions } from "./options.js";
export { live, type OpenTape, openTape, tape } from "./tapes.js";
