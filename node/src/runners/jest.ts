/** `fieldtape/jest`, for `setupFilesAfterEnv`: every test gets its own cassette. */

import "../index.js";
import type * as Adapter from "./jest_circus.js";
import { loadOnce } from "./load_once.js";

loadOnce<typeof Adapter>("jest_circus.js").setUp(globalThis);
