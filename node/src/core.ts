/** Put the hooks in place. Each thread loads this once, and the hooks change nothing while no tape is open. */

import { hookChildProcess } from "./hooks/child_process.js";
import { hookDate } from "./hooks/date.js";
import { hookFolders } from "./hooks/folders.js";
import { watchCrypto, watchMath } from "./hooks/http/made.js";
import { hookNetwork } from "./hooks/network.js";
import { hookWorkers } from "./hooks/workers.js";
import { listeners, sandbox } from "./tapes.js";

/** Follow the tests into a sandbox, which has a `Date` and a `Math` of its own. */
export function enter(globals: typeof globalThis): void {
  sandbox.globals = globals;
  hookDate(globals);
  watchMath(globals.Math);
}

hookChildProcess();
hookFolders();
hookNetwork();
watchCrypto();
if (hookWorkers()) enter(globalThis);
listeners.add(() => hookDate(sandbox.globals)); // Fake timers may have put back an older one.
