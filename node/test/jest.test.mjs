import assert from "node:assert/strict";
import test from "node:test";
import { Project, SAY, sharedScenarios } from "./runners.mjs";

const manifest = (key, more) =>
  JSON.stringify({ scripts: { test: "jest" }, jest: { [key]: ["fieldtape/jest"], transform: {} }, ...more });
const files = { "package.json": manifest("setupFilesAfterEnv") };
const header = `
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const { live, tape } = require("fieldtape");
const together = (tests) => describe("together", () => {
  for (const [title, body] of Object.entries(tests)) test.concurrent(title, body);
});
`;
const failed = (output) => [...new Set([...output.matchAll(/● (?:.* › )?(.*)/g)].map(([, title]) => title))];

sharedScenarios({ files, file: "tests/a.test.js", header, command: "npm test", failed });

const ODD = `${SAY}
jest.retryTimes(1);
const changed = process.env.CHANGED ?? "";
let tries = 0;
test("retried", () => { says("retried"); assert.ok(tries++); });
test.failing("expected", () => { say("expected" + changed); assert.fail(); });
test("callback", (done) => { tick().then(() => says("callback")).then(done); });
test("fake timers", () => { jest.useFakeTimers(); says("timers"); jest.useRealTimers(); });
test.each([1, 2])("row", (row) => says("row" + row));
`;
const ESM = `import assert from "node:assert"; import { execFileSync } from "node:child_process";
import { jest } from "@jest/globals";`;
const ways = [];
// Only tests/live has the time for these.
if (process.env.RUNNER_MODULES) {
  ways.push(["npx jest --runInBand", `${header} jest.mock("node:fs", () => ({}));`]);
  ways.push(["npx jest --maxWorkers=2 --no-cache", header], ["npx jest --env=jsdom --resetModules", header]);
  ways.push(["NODE_OPTIONS=--experimental-vm-modules npx jest", ESM, "module"]);
}

for (const [command, start, type] of ways) {
  test(`retries, callbacks and mocks replay, and a miss is no expected failure: ${command}`, () => {
    const project = new Project({
      "package.json": manifest("setupFilesAfterEnv", { type }),
      "a.test.js": start + ODD,
      "b.test.js": `${start}${SAY} says("probe"); test.skip("all", () => {});`,
    });
    project.passes(`FIELDTAPE=missing ${command}`);
    const names = Object.keys(project.cassettes());
    assert.deepEqual([names.length, names.filter((name) => name.includes("pending"))], [7, []], `${names}`);
    const { status, output } = project.run(`CHANGED=1 ${command}`);
    assert.deepEqual([status, failed(output)], [1, ["expected"]], output);
  });
}

test("in setupFiles it says where it belongs", () => {
  const project = new Project({
    "package.json": manifest("setupFiles"),
    "a.test.js": 'test("a", () => {});',
  });
  const { status, output } = project.run("npm test");
  assert.equal(status, 1);
  assert.match(output, /move it to: "setupFilesAfterEnv": \["fieldtape\/jest"\]/);
});

test("with no set-up file, a tape sees the sandbox's variables, and a late call fails the test", () => {
  const project = new Project({
    "a.test.js": `${header}
      process.env.SERVICE_TOKEN = ["Zk29dk", "SSla01Pqq77"].join("");
      const say = () => execFileSync("say", [process.env.SERVICE_TOKEN]);
      test("secret", () => { tape("secret", say); });
      test("late", () => tape("late", () => ({ late: Promise.resolve().then(say) }))
        .late.catch(() => new Promise((done) => setTimeout(done))));`,
  });
  const { output } = project.run("FIELDTAPE=missing npx jest");
  assert.deepEqual(failed(output), ["late"], output);
  assert.doesNotMatch(project.cassettes().secret, /Zk29dk/);
});
