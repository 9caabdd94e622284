/** `fieldtape/vitest`, for `setupFiles`: every test gets its own cassette. */

import * as vitest from "vitest";
import { loadOnce } from "./load_once.js";
import type * as Adapter from "./vitest_runner.js";

type Runners = {
  TestRunner?: { prototype: Adapter.Runner };
  VitestTestRunner: { prototype: Adapter.Runner };
};
type Worker = { filepath: string };

// The class has moved in 4.1. With a variable, vite does not look for the old module.
const before41 = "vitest/runners";
const { TestRunner } = vitest as unknown as Runners;
const runner = TestRunner ?? ((await import(/* @vite-ignore */ before41)) as Runners).VitestTestRunner;
const { filepath } = Reflect.get(globalThis, "__vitest_worker__") as Worker;

loadOnce<typeof Adapter>("vitest_runner.js").setUp(runner.prototype, filepath);
