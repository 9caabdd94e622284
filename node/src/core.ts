/** Put the hooks in place. Each thread loads this once, and the hooks do nothing while no tape is open. */

import { hookChildProcess } from "./hooks/child_process.js";
import { hookDraws } from "./hooks/draws.js";
import { hookNetwork } from "./hooks/network.js";
import { hookWorkers } from "./hooks/workers.js";

export { FieldtapeError } from "./errors.js";
export type { OpenOptions, TapeOptions } from "./options.js";
export { live, type OpenTape, openTape, sandbox, tape } from "./tapes.js";

hookChildProcess();
hookDraws();
hookNetwork();
hookWorkers();
