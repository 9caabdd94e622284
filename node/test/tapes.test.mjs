import assert from "node:assert/strict";
import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { cassette, inMode, live, openTape, packageFolder, record, root, tape } from "./project.mjs";

const run = promisify(execFile);
const pid = () => execSync("echo $$", { encoding: "utf8" });
const pidLater = async () => (await promisify(exec)("echo $$")).stdout;
const script = (source, env) =>
  spawnSync(process.execPath, ["-e", `const { tape } = require("fieldtape"); ${source}`], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });

test("a tape returns its function's value, sync or async, and runs nothing on replay", async () => {
  const recorded = record("value", pid);
  assert.equal(tape("value", pid), recorded);
  assert.equal(await tape("value", pidLater), recorded);
  assert.notEqual(pid(), recorded);
});

test("require and import share their tapes", () => {
  assert.equal(createRequire(import.meta.url)("fieldtape").tape, tape);
});

test("missing records only what has no cassette", () => {
  const first = inMode("missing", () => tape("once", pid));
  assert.equal(
    inMode("missing", () => tape("once", pid)),
    first,
  );
});

test("bad input gets a clear error", () => {
  assert.throws(() => inMode("yes", () => tape("a", pid)), /FIELDTAPE cannot be 'yes'.*missing or record/);
  assert.throws(
    () => tape("absent", pid),
    /No cassette tests\/cassettes\/absent.yaml.*FIELDTAPE=missing node/s,
  );
  assert.throws(() => tape("../a", pid), /not a cassette name/);
  assert.throws(() => tape("a", { repet: true }, pid), /no option 'repet'.*repeat/);
  assert.throws(() => record("a", { pace: "fast" }, pid), /pace/);
  assert.throws(() => record("a", { maxCalls: "many" }, pid), /Bad value for maxCalls/);
  assert.throws(() => record("a", { notSecret: 1 }, pid), /Bad value for notSecret/);
  assert.throws(() => record("a", { maxCalls: 1 }, () => [pid(), pid()]), /raise maxCalls/);
  assert.throws(() => tape("a"), TypeError);
});

test("a miss fails the tape even when it is caught, and names its site and its remedy", async () => {
  record("miss", () => execFileSync("echo", ["one"]));
  const report = /echo two.*echo one.*FIELDTAPE=record node/s;
  await assert.rejects(
    tape("miss", () => run("echo", ["two"]).catch(() => {})),
    report,
  );
  await assert.rejects(
    tape("miss", () => run("echo", ["two"])),
    /called at tapes.test.mjs:\d+/,
  );
  assert.throws(() => tape("miss", () => spawnSync("true")), /\{ passthrough: \['true'\] \}/);
  assert.throws(() => tape("miss", () => spawnSync("true", { stdio: [2] })), { name: "Miss" });
  await assert.rejects(
    tape("miss", () => once(spawn("true", { stdio: [2] }), "exit")),
    { name: "Miss" },
  );
});

test("other input is a miss", async () => {
  const cat = (input) => () => {
    const running = run("cat");
    running.child.stdin.end(input);
    return running.catch(() => {});
  };
  await record("input", cat("one"));
  await assert.rejects(tape("input", cat("two")), /- one.*\+ two/s);
  record("no-input", () => execFileSync("cat"));
  await assert.rejects(tape("no-input", cat("two")), { name: "Miss" });
  assert.throws(() => tape("no-input", () => execFileSync("cat", { input: "two" })), { name: "Miss" });
});

test("a child that was given no input still waits for its end", async () => {
  const call = async () => {
    const child = spawn("sh", ["-c", "cat; echo $$"]);
    await new Promise((resolve) => setTimeout(resolve, 50));
    assert.equal(child.exitCode, null);
    child.stdin.end();
    return (await Promise.all([text(child.stdout), once(child, "close")]))[0];
  };
  const recorded = await record("eof", call);
  assert.equal(await tape("eof", call), recorded);
});

test("a failing test keeps the good cassette", () => {
  record("good", pid);
  const before = cassette("good");
  assert.throws(() => record("good", () => assert.fail(pid())), { code: "ERR_ASSERTION" });
  assert.equal(cassette("good"), before);
});

test("concurrent and nested tapes each get their own calls", async () => {
  const nested = async (name) => [await pidLater(), await tape(`${name}-inner`, pidLater), await pidLater()];
  const both = () => Promise.all(["left", "right"].map((name) => tape(name, () => nested(name))));
  process.env.FIELDTAPE = "record";
  const recorded = await both().finally(() => delete process.env.FIELDTAPE);
  assert.deepEqual(await both(), recorded);
});

test("the order in which children finish is recorded", async () => {
  const race = async () => {
    const order = [];
    const slow = run("sh", ["-c", "until [ -e gate ]; do sleep 0.02; done"]).then(() => order.push("slow"));
    await run("true").then(() => order.push("quick"));
    fs.writeFileSync("gate", "");
    await slow;
    return order;
  };
  assert.deepEqual(await record("order", race), ["quick", "slow"]);
  assert.match(cassette("order"), /finished/);
  assert.deepEqual((await tape("order", race)).sort(), ["quick", "slow"]); // A hold has a time limit.
});

test("a runner's open tape gets the calls that have no other", () => {
  const recorded = record("runner", pid);
  const opened = openTape("runner");
  assert.notEqual(live(pid), recorded);
  assert.equal(pid(), recorded);
  opened.close();
  inMode("record", () => openTape("no-calls", { optional: true })).close();
  openTape("no-calls", { optional: true }).close();
  assert.ok(!fs.existsSync("tests/cassettes/no-calls.yaml"));
});

test("a call that outlives its tape is refused, and fails the run even when it is caught", () => {
  const late = `setImmediate(() => { try { child_process.execSync("touch ran") } catch {} })`;
  const { status, stderr } = script(`tape("late", () => ${late})`, { FIELDTAPE: "record" });
  assert.match(stderr, /came after its tape "late" had ended/);
  assert.deepEqual([status, fs.existsSync("ran")], [1, false]);
});

test("options reach the engine", () => {
  record("options", () => execFileSync("echo", ["job-1"]));
  const twice = () => [1, 2].map(() => String(execFileSync("echo", ["job-2"])));
  assert.deepEqual(tape("options", { ignore: [/JOB-\d/i], repeat: true }, twice), ["job-1\n", "job-1\n"]);
  assert.throws(() => tape("options", { unused: "fail" }, () => {}), { name: "Unused" });
  const real = () => String(execFileSync("printf", ["live"]));
  assert.equal(tape("options", { passthrough: ["printf"], unused: "ignore" }, real), "live");
});

test("secrets are not stored", () => {
  const secret = ["hunter", "2-is-a-", "secret"].join("");
  record("secret", () => execSync("echo $API_TOKEN", { env: { ...process.env, API_TOKEN: secret } }));
  assert.ok(!cassette("secret").includes(secret));
});

test("a worker thread is under the tape that started it", async () => {
  const source = `worker.parentPort.postMessage(String(require("child_process").execSync("echo $$")))`;
  const work = async () => {
    const worker = new Worker(`const worker = require("worker_threads"); ${source}`, { eval: true });
    return (await once(worker, "message"))[0];
  };
  const recorded = await record("worker", work);
  assert.equal(await tape("worker", work), recorded);
});

test("a worker thread that is older than a tape follows it, and is live between tapes", async (t) => {
  const source = `const { parentPort } = require("worker_threads");
    parentPort.on("message", () => {
      try { parentPort.postMessage(String(require("child_process").execSync("echo $$"))) }
      catch { parentPort.postMessage("caught") }
    })`;
  const worker = new Worker(source, { eval: true });
  t.after(() => worker.terminate());
  const work = async () => {
    worker.postMessage(null);
    return (await once(worker, "message"))[0];
  };
  const recorded = await record("pool", work);
  assert.notEqual(await work(), recorded);
  assert.equal(await tape("pool", work), recorded);
  const beside = () => tape("pool", { unused: "ignore" }, () => Promise.resolve().then(work));
  for (const { reason } of await Promise.allSettled([beside(), beside()])) {
    assert.match(reason.message, /while several tapes were open/);
  }
});

test("a fork is stored without the path and the flags of this Node", () => {
  fs.writeFileSync("forked.cjs", "process.send(process.pid)");
  const wait = `new Promise((done) => require("child_process").fork("forked.cjs").on("message", console.log).on("exit", done))`;
  fs.writeFileSync("forks.cjs", `require("fieldtape").tape("fork", () => ${wait})`);
  const start = (flags, mode) =>
    String(
      execFileSync(process.execPath, [...flags, "forks.cjs"], { env: { ...process.env, FIELDTAPE: mode } }),
    );
  assert.equal(start(["--no-deprecation"], "record"), start([], "replay"));
  assert.match(cassette("fork"), /argv: \[node, forked.cjs\]/);
});

test("a compiler's own children are not taped", () => {
  fs.mkdirSync("node_modules/esbuild");
  fs.writeFileSync("node_modules/esbuild/index.js", `require("child_process").execSync("touch built")`);
  record("compiler", () => {});
  tape("compiler", () => createRequire(`${root}/`)("esbuild"));
  assert.ok(fs.existsSync("built"));
});

test("a cassette works from both languages and from the command line", async () => {
  execSync("fieldtape capture run typed -- sh -c 'echo $$' 2>&1");
  const shown = String(execSync("fieldtape show typed --raw stdout"));
  assert.equal((await tape("typed", () => run("sh", ["-c", "echo $$"]))).stdout, shown);

  const python = (opener) => {
    const body = `with ${opener}: print(subprocess.check_output("echo $$", shell=True, text=True), end="")`;
    const source = `import subprocess\nfrom fieldtape import capture, replay\n${body}`;
    const program = execSync('echo "$(dirname "$(command -v fieldtape)")/python"', { encoding: "utf8" });
    return execFileSync(program.trim(), ["-c", source], { encoding: "utf8" });
  };
  const fromPython = python("capture.record('python')");
  assert.equal(tape("python", pid), fromPython);
  const fromNode = await record("node", pidLater);
  assert.equal(python("replay.use('node')"), fromNode);
});

test("the engine ends with a killed Node", async () => {
  // The engine inherits descriptor 3, so that pipe ends only when the engine does.
  fs.mkdirSync("killed/.venv/bin", { recursive: true });
  execSync("mkfifo killed/alive");
  const real = execSync("command -v fieldtape", { encoding: "utf8" }).trim();
  fs.writeFileSync("killed/.venv/bin/fieldtape", `#!/bin/sh\nexec '${real}' "$@" 3>alive`, { mode: 0o700 });
  const source = `require("fieldtape").tape("killed", () => process.kill(process.pid, "SIGKILL"))`;
  const env = { ...process.env, FIELDTAPE: "record" };
  const exit = once(spawn(process.execPath, ["-e", source], { cwd: "killed", env }), "exit");
  assert.equal(await fs.promises.readFile("killed/alive", "utf8"), "");
  assert.deepEqual(await exit, [null, "SIGKILL"]);
});

test("a missing or mismatched engine gives the command that installs it", () => {
  const install = /To install it:\n {2}python3 -m venv .venv && .venv\/bin\/pip install '?\//;
  assert.match(script(`tape("a", () => {})`, { PATH: "/nowhere" }).stderr, install);
  fs.mkdirSync("old");
  fs.writeFileSync("old/fieldtape", "#!/bin/sh\necho No such command >&2", { mode: 0o700 });
  const { stderr } = script(`tape("a", () => {})`, { PATH: `${root}/old` });
  assert.match(stderr, /old\/fieldtape is of another version/);
  assert.match(stderr, install);
});

test("a package that was installed without its scripts gives the command that compiles it", () => {
  fs.cpSync(`${packageFolder}/entries`, "uncompiled/entries", { recursive: true });
  assert.throws(() => createRequire(`${root}/`)("./uncompiled/entries"), /Run:\n {2}node ".*build\.cjs"/);
});
