import assert from "node:assert/strict";
import test from "node:test";
import { Project, SAY, sharedScenarios } from "./runners.mjs";

const command = "npx vitest run";
const files = { "vitest.config.mjs": 'export default { test: { setupFiles: ["fieldtape/vitest"] } };' };
const header = `
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { afterAll, afterEach, beforeAll, beforeEach, describe, test, vi } from "vitest";
import { live, tape } from "fieldtape";
const together = (tests: object) => describe.concurrent("together", () => {
  for (const [title, body] of Object.entries(tests)) test(title, body);
});
`;
const failed = (output) => [...output.matchAll(/FAIL .*?([^>\n]*)$/gm)].map(([, title]) => title.trim());

sharedScenarios({ files, file: "tests/a.test.ts", header, command, failed });

const ODD = `${header}${SAY}
vi.mock("node:fs", () => ({}));
const changed = process.env.CHANGED ?? "";
let tries = 0;
const withFixture = test.extend({ thing: async ({}, use) => { says("up"); await use(1); says("down"); } });
withFixture.concurrent("fixture", ({ thing }) => {});
withFixture.concurrent("fixture", ({ thing }) => {});
test("retried", { retry: 1 }, () => { says("retried"); assert.ok(tries++); });
test.fails("expected", () => { say("expected" + changed); assert.fail(); });
test("skips", (context) => { says("skips"); context.skip(); });
test("fake timers", () => { vi.useFakeTimers(); says("timers"); vi.useRealTimers(); });
test.each([1, 2])("row", (row) => says("row" + row));
`;
const SKIPPED = `${header}${SAY} says("probe"); test.skip("all", () => {});`;
// Only tests/live has the time for these.
const pools = process.env.RUNNER_MODULES
  ? [
      "",
      "--pool=threads",
      "--pool=vmThreads",
      "--pool=vmForks",
      "--no-isolate --maxWorkers=1",
      "--environment=jsdom",
    ]
  : [];

for (const pool of pools) {
  test(`fixtures, retries, skips and mocks replay, and a miss is no expected failure: ${pool}`, () => {
    const project = new Project({ ...files, "a.test.ts": ODD, "b.test.ts": SKIPPED });
    project.passes(`FIELDTAPE=missing ${command} ${pool}`);
    const names = Object.keys(project.cassettes());
    assert.deepEqual([names.length, names.filter((name) => name.includes("pending"))], [9, []], `${names}`);
    const { status, output } = project.run(`CHANGED=1 ${command} ${pool}`);
    assert.deepEqual([status, failed(output)], [1, ["expected"]], output);
  });
}
