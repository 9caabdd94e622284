import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import test from "node:test";
import { Project, SAY, sharedScenarios } from "./runners.mjs";

const command = "node --import fieldtape/node-test --test --test-reporter=tap";
const header = `
import assert from "node:assert";
import { execFileSync, fork } from "node:child_process";
import { after as afterAll, afterEach, before as beforeAll, beforeEach, describe, test } from "node:test";
import { live, tape } from "fieldtape";
const together = (tests) => describe("together", { concurrency: true }, () => {
  for (const [title, body] of Object.entries(tests)) test(title, body);
});
`;
const failed = (output) =>
  [...output.matchAll(/not ok \d+ - (.*)/g)].map(([, title]) => title).filter((title) => title !== "group");

sharedScenarios({ file: "tests/a.test.mjs", header, command, failed });

test("subtests, callbacks, root hooks and forks replay, and a late call fails the file", () => {
  const project = new Project({
    "child.mjs": "console.log(1)",
    "a.test.mjs": `${header}${SAY}
      beforeAll(async () => { await tick(); says("root"); });
      test("parent", async (t) => {
        t.after(() => says("after"));
        await t.test("child", () => says("child"));
      });
      test("callback", (t, done) => { fork("child.mjs").on("exit", done); });
      let late;
      test("early", () => { new Promise((resolve) => { late = resolve; }).then(() => swallows("late")); });
      test("next", async () => { if (process.env.LATE) late(); await tick(); });`,
  });
  project.passes(`FIELDTAPE=missing ${command}`);
  const names = ["@import", "callback", "parent.child", "parent"].map((name) => `a.test-mjs/${name}`);
  assert.deepEqual(Object.keys(project.cassettes()), names);
  const { status, output } = project.run(`LATE=1 ${command}`);
  assert.deepEqual([status, failed(output)], [1, [project.at("a.test.mjs")]], output);
  assert.match(output, /came after its tape "a.test.mjs > early" had ended/);
});

test("refresh records a Node test again, and Node tests judge the new answers offline", () => {
  const project = new Project({
    "package.json": JSON.stringify({ scripts: { test: command } }),
    "bin/deploy": "#!/bin/sh\ntouch deployed",
    "a.test.mjs": `${header}${SAY}
      test("own", () => says("own"));
      test("red", () => { if (!process.env.FIELDTAPE) throw new Error("always"); });
      test("reads", () => tape("hello", () => says("hello")));
      test("deploys", () => live(() => process.env.FIELDTAPE || execFileSync("deploy")));`,
  });
  const capture = 'export PATH="$PWD/bin:$PATH"; fieldtape capture run hello -- say hello';
  project.passes(`${capture}; FIELDTAPE=missing ${command}`);
  const { output } = project.run('PATH="$PWD/bin:$PATH" SUFFIX=s fieldtape refresh --yes');
  assert.match(output, /^breaks +a.test-mjs\/own +pending\nbreaks +hello +pending/m);
  assert.match(output, /FAILED .*::reads: /);
  assert.ok(!existsSync(project.at("deployed")));
});
