// The scenarios of tests/contract, from Node: each runs live, recording and replaying.
import assert from "node:assert/strict";
import { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { execa, execaNode, execaSync } from "execa";
import { record, sameThreeTimes } from "./project.mjs";

const run = promisify(execFile);
const sh = (line, options) => spawn("sh", ["-c", line], options);
const pick = (value, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, value[key]]));
const failure = (error) =>
  pick(error, "message code errno syscall path spawnargs killed signal stdout stderr");
const result = ({ error, pid, ...rest }) => ({ ...rest, hasPid: pid > 0, error: error && failure(error) });
const shSync = (line, options) => result(spawnSync("sh", ["-c", line], options));
const lines = (child) => createInterface({ input: child.stdout })[Symbol.asyncIterator]();

async function whole(child) {
  const events = [];
  for (const name of ["spawn", "exit"]) child.on(name, (...words) => events.push([name, ...words]));
  child.on("error", (error) => events.push(failure(error)));
  const closed = new Promise((resolve) => child.on("close", (...words) => resolve(words)));
  const outputs = await Promise.all(child.stdio.slice(1).map((stream) => stream && text(stream)));
  return {
    closed: await closed,
    outputs,
    events,
    hasPid: child.pid > 0,
    ...pick(child, "spawnfile spawnargs"),
  };
}

function withFile(name, flags, use) {
  const descriptor = fs.openSync(name, flags);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

fs.mkdirSync("sub");
fs.writeFileSync("input", "one\ntwo\n");
fs.writeFileSync("tool", "#!/bin/sh\necho tool $1", { mode: 0o700 });
fs.writeFileSync(
  "double.cjs",
  `process.send("ready");
   process.on("message", (number) => number ? process.send({ doubled: number * 2 }) : process.disconnect());
   process.on("disconnect", () => console.log("bye"));`,
);
const BOTH = "echo out; echo err >&2; exit 3";
const SERVER = "echo up; exec sleep 60";
const LARGE = "0123456789abcde\n".repeat(20_000);

const scenarios = {
  "both streams and the exit code": () => whole(sh(BOTH)),
  "the same, sync": () => shSync(BOTH),
  "odd bytes come back exactly": () => execFileSync("printf", ["-\\0\\377%%\\\\'\\r\\n\\0011$(x)"]),
  "an encoding decodes": () => run("printf", ["é"], { encoding: "latin1" }),
  "a failure carries its output": () => promisify(exec)(BOTH).catch(failure),
  "a sync failure carries its output": () => {
    try {
      return execSync(BOTH, { stdio: "pipe" });
    } catch (error) {
      return [failure(error), error.status];
    }
  },
  "a callback": () => new Promise((resolve) => exec("echo a | tr a b", (...words) => resolve(words))),
  "an absolute path and the project's own program": async () => [
    await run("/bin/echo", ["a"]),
    await run("./tool", ["b"]),
    await run(process.execPath, ["-p", "1 + 1"]),
  ],
  "another shell, a folder, variables and argv0": () => [
    execSync('basename "$PWD"; echo $A', {
      shell: "/bin/bash",
      stdio: ["ignore"],
      cwd: "sub",
      env: { A: "1" },
    }),
    shSync("echo $0", { argv0: "other" }),
  ],
  "large input and output": () => execFileSync("cat", { input: LARGE, encoding: "utf8" }) === LARGE,
  "large streamed input and output": () => {
    const child = spawn("cat");
    child.stdin.end(LARGE);
    return whole(child);
  },
  "input that the child never reads": () => shSync("sleep 0.05", { input: "unread" }).status,
  "a file as stdin, from where it stands": () =>
    withFile("input", "r", (file) => {
      fs.readSync(file, Buffer.alloc(4));
      return shSync("cat", { stdio: [file] });
    }),
  "both streams into one file": () => {
    withFile("log", "w", (file) => shSync(BOTH, { stdio: ["ignore", file, file] }));
    return fs.readFileSync("log", "utf8");
  },
  "ignored and inherited streams": async () => [
    await whole(sh(BOTH, { stdio: "ignore" })),
    await whole(sh("exit 4", { stdio: "inherit" })),
    shSync("exit 5", { stdio: "inherit" }),
  ],
  "output on a further pipe": () => whole(sh("echo more >&3", { stdio: ["pipe", "pipe", "pipe", "pipe"] })),
  "a pipeline": async () => {
    const first = sh("echo b; echo a");
    return whole(spawn("sort", { stdio: [first.stdout, "pipe", "pipe"] }));
  },
  "a dialog goes turn by turn": async () => {
    const child = sh('while read -r line; do echo "got $line"; done');
    const [answers, heard] = [lines(child), []];
    for (const word of ["a", "b"]) {
      child.stdin.write(`${word}\n`);
      heard.push((await answers.next()).value);
    }
    child.stdin.end();
    return [heard, await once(child, "close")];
  },
  "a server runs until it is stopped": async () => {
    const ends = [];
    for (const signal of ["SIGTERM", "SIGKILL", "SIGINT"]) {
      const child = sh(SERVER);
      await lines(child).next();
      ends.push(child.exitCode, child.kill(signal), await once(child, "close"));
    }
    return ends;
  },
  "a kill at once": () => {
    const child = spawn("sleep", ["60"]);
    child.kill();
    return whole(child);
  },
  "a kill of a detached child's group": async () => {
    const child = sh(SERVER, { detached: true });
    await lines(child).next();
    process.kill(-child.pid);
    return once(child, "close");
  },
  "a child that handles SIGTERM": async () => {
    const child = sh("trap 'echo bye; exit 7' TERM; echo up; while :; do sleep 0.02; done");
    const said = lines(child);
    await said.next();
    child.kill();
    return Promise.all([said.next(), once(child, "close")]);
  },
  "a child that dies of a signal": () => shSync("kill -USR2 $$"),
  "a time-out": () => run("sleep", ["60"], { timeout: 30 }).catch(failure),
  "a sync time-out": () => result(spawnSync("sleep", ["60"], { timeout: 1 })),
  "an abort signal": () =>
    run("sleep", ["60"], { signal: AbortSignal.timeout(30) }).catch((error) => error.name),
  "too much output": async () => [
    await run("sh", ["-c", SERVER], { maxBuffer: 1 }).catch(failure),
    pick(shSync(SERVER, { maxBuffer: 1 }), "error signal"),
  ],
  "a program that cannot start": async () => [
    await whole(spawn("no-such-program")),
    await whole(spawn("./input")),
    await whole(spawn("true", { cwd: "nowhere" })),
    await run("no-such-program", ["a"]).catch(failure),
    result(spawnSync("no-such-program")),
  ],
  "many at once": () => Promise.all([1, 2, 3, 4, 5].map((number) => run("echo", [number]))),
  "a fork's messages": async () => {
    const ends = [];
    for (const stop of [(child) => child.send(0), (child) => child.disconnect()]) {
      const child = fork("double.cjs", { silent: true });
      const [output, exit] = [text(child.stdout), once(child, "exit")];
      ends.push((await once(child, "message"))[0]);
      child.send(21);
      ends.push((await once(child, "message"))[0]);
      stop(child);
      ends.push(await output, await exit);
    }
    return ends;
  },
  execa: async () => {
    const shown = (each) => pick(each, "stdout stderr exitCode failed code timedOut shortMessage");
    const child = execaNode("double.cjs");
    const ready = await child.getOneMessage();
    await child.sendMessage(0);
    return [
      ready,
      shown(await child),
      shown(await execa("tr", ["a", "b"], { input: "aa" })),
      shown(await execa("sh", ["-c", BOTH], { reject: false })),
      shown(await execa("no-such-program").catch((error) => error)),
      shown(await execa`echo a`.pipe`tr a c`),
      shown(execaSync("cat", { input: "sync" })),
    ];
  },
};

for (const [name, scenario] of Object.entries(scenarios)) test(name, () => sameThreeTimes(scenario));

test("input that cannot be recorded is refused", async () => {
  const feed = () => {
    const child = sh("cat <&3", { stdio: ["ignore", "ignore", "ignore", "pipe"] });
    child.stdio[3].end("unheard");
    return once(child, "exit");
  };
  await assert.rejects(record("further", feed), /descriptor 3.*passthrough/s);
});
