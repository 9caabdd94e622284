// `fieldtape/vitest`, for `setupFiles`: every test gets its own cassette.
import * as vitest from "vitest";
import load from "./load.js";

// The class has moved in 4.1. With a variable, vite does not look for the old module.
const before41 = "vitest/runners";
const runner = vitest.TestRunner ?? (await import(/* @vite-ignore */ before41)).VitestTestRunner;

load("runners/vitest_runner").setUp(runner.prototype, globalThis.__vitest_worker__.filepath);
