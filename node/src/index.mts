export type { OpenOptions, OpenTape, TapeOptions } from "./index.js";
export { FieldtapeError, live, openTape, tape } from "./index.js";
