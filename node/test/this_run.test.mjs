// What a run makes by itself: ids, folders and the time.
import assert from "node:assert/strict";
import { execFile, execFileSync, execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { promisify } from "node:util";
import { live, record, root, tape } from "./project.mjs";
import { serve } from "./server.mjs";

const run = promisify(execFile);
const word = () => Math.random().toString(36).slice(2, 9).padEnd(7, "0");
const made = (folder) => {
  fs.mkdirSync(folder, { recursive: true });
  return folder;
};
fs.writeFileSync(`${made("tracked")}/file`, "");
execSync("git init -q && git add tracked");

test("the paths, ids and times of another run match, and come back in the answer", async () => {
  const call = () => {
    const folder = fs.mkdtempSync(`${tmpdir()}/job-`);
    const words = [`${folder}/out`, randomUUID(), crypto.randomUUID(), word(), new Date().toISOString()];
    const said = execFileSync("echo", words, { encoding: "utf8", cwd: folder });
    fs.rmSync(folder, { recursive: true });
    assert.deepEqual(said.split(" ", 4), words.slice(0, 4));
  };
  record("made", call);
  tape("made", call);
});

test("a typed word does not pass for a random one", () => {
  record("typed", () => execFileSync("echo", [word()]));
  assert.throws(() => tape("typed", () => execFileSync("echo", ["typed12"])), { name: "Miss" });
});

const folders = {
  mkdtemp: () => fs.promises.mkdtemp(`${tmpdir()}/job-`),
  "a random name": () => made(`${tmpdir()}/job-${Date.now()}-${word()}`),
  "a name that only the command makes": () => `${tmpdir()}/job-${randomUUID()}`,
  "mkdtemp in the project": () => promisify(fs.mkdtemp)(`${root}/job-`),
  "a fixed name in the project": () => made("build/out"),
};
for (const [name, make] of Object.entries(folders)) {
  test(`what a command wrote is there on replay, with ${name}`, async () => {
    const call = async () => {
      const folder = await make();
      await run("sh", ["-c", 'mkdir -p "$0" && echo $$ >"$0/out"', folder]);
      const written = fs.readFileSync(`${folder}/out`, "utf8");
      fs.rmSync(folder, { recursive: true });
      return written;
    };
    const recorded = await record("written", call);
    assert.equal(await tape("written", call), recorded);
  });
}

test("a new folder beneath the command's own is restored, but none of git's", () => {
  const call = () => {
    for (const folder of ["tracked/new", "tracked", ".git/new"]) made(folder);
    execSync("sh write.sh");
    const found = ["tracked/new/out", "tracked/out", ".git/new/out"].filter(fs.existsSync);
    for (const file of found) fs.rmSync(file);
    return found;
  };
  fs.writeFileSync("write.sh", "echo $$ | tee tracked/new/out tracked/out .git/new/out");
  record("beneath", call);
  assert.deepEqual(tape("beneath", call), ["tracked/new/out"]);
});

test("another content of a file that the command found by itself is a miss", (t) => {
  const call = (content) => () => {
    const cwd = fs.mkdtempSync(`${tmpdir()}/job-`);
    t.after(() => fs.rmSync(cwd, { recursive: true }));
    fs.writeFileSync(`${cwd}/notes`, content);
    execSync("cat *", { cwd });
  };
  record("found", call("one"));
  tape("found", call("one"));
  assert.throws(() => tape("found", call("two")), /notes has other content/);
});

test("a real command is kept from a hook that a replay wrote", () => {
  const call = () => {
    const cwd = made("hooked");
    execSync("mkdir hooks && echo true >hooks/pre-commit", { cwd });
    try {
      execFileSync("true", { cwd });
    } finally {
      fs.rmSync(cwd, { recursive: true });
    }
  };
  record("hook", { passthrough: ["true"] }, call);
  assert.throws(() => tape("hook", { passthrough: ["true"] }, call), /A real command was not run/);
});

test("Date shows the time of the recording, and leaps over each call", async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const call = (pause) => async () => {
    const start = Date.parse(new Date().toISOString());
    const behind = live(Date.now) - start;
    await run("sleep", ["0.2"]);
    const afterCommand = Date.now();
    await new Promise((resolve) => setTimeout(resolve, pause));
    await (await fetch(`${server.url}/gzip`)).text();
    return { start, behind, afterCommand, afterRequest: Date.now() };
  };
  const { start } = await record("clock", call(200));
  const { behind, afterCommand, afterRequest } = await tape("clock", call(0));
  assert.deepEqual(
    [behind > 300, afterCommand > start + 150, afterRequest > start + 350],
    [true, true, true],
  );
  const isReal = () => live(Date.now) <= Date.now() && new Date().constructor === Date;
  assert.ok(tape("clock", { clock: "real", unused: "ignore" }, isReal));
});
