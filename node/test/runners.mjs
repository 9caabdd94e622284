// One suite for vitest, jest and node:test. Each runs in a project that has a copy of the built package.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import test from "node:test";

const packageFolder = path.dirname(new URL(".", import.meta.url).pathname);
/** tests/live names folders with other versions of the runners. */
const modules = process.env.RUNNER_MODULES ?? path.join(packageFolder, "node_modules");

export class Project {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "project-")));

  constructor(files) {
    process.on("exit", () => fs.rmSync(this.root, { recursive: true, force: true }));
    for (const name of ["package.json", "dist", "entries"]) {
      fs.cpSync(path.join(packageFolder, name), this.at(`node_modules/fieldtape/${name}`), {
        recursive: true,
      });
    }
    for (const name of fs.readdirSync(modules).filter((each) => !/^\.(?!bin)/.test(each))) {
      fs.symlinkSync(path.join(modules, name), this.at(`node_modules/${name}`));
    }
    this.write({ "package.json": "{}", "bin/say": '#!/bin/sh\necho "$1$SUFFIX"', ...files });
  }

  at(name) {
    return path.join(this.root, name);
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.at(name)), { recursive: true });
      fs.writeFileSync(this.at(name), text, { mode: 0o755 });
    }
  }

  /** Run a shell line. Unless it records, the real `say` is not on PATH. */
  run(line) {
    const folders = [path.join(packageFolder, "../.venv/bin"), process.env.PATH];
    if (line.includes("FIELDTAPE=")) folders.unshift(this.at("bin"));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(npm_|NODE_TEST|FIELDTAPE$)/.test(name),
    );
    const env = { ...Object.fromEntries(inherited), PATH: folders.join(":"), NO_COLOR: "1" };
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${line}`], { cwd: this.root, env });
    return { status, output: String(stdout) };
  }

  passes(line) {
    const { status, output } = this.run(line);
    assert.equal(status, 0, output);
    return output;
  }

  /** The text of each cassette, by its name. */
  cassettes() {
    const folder = this.at("tests/cassettes");
    const files = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".yaml"));
    const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
    return Object.fromEntries(files.sort().map((name) => [name.slice(0, -5), read(name)]));
  }
}

export const SAY = `
const say = (word) => execFileSync("say", [word], { encoding: "utf8" }).trim();
const says = (word) => assert.equal(say(word), word);
const swallows = (word) => { try { say(word); } catch {} };
const tick = () => new Promise((resolve) => setTimeout(resolve, 1));
`;

const SUITE = `${SAY}
says("import");
const changed = process.env.CHANGED ?? "";
describe("group", () => {
  says("describe");
  beforeAll(async () => { await tick(); says("before-all"); });
  afterAll(() => says("after-all"));
  beforeEach(() => says("before-each"));
  afterEach(() => says("after-each"));
  test("one", async () => { await tick(); says("one"); });
  test("it's (odd) 1/2", () => swallows("odd" + changed));
});
for (const [row, title] of ["same", "same", "Same"].entries()) test(title, () => says("row" + row));
test("no call", () => {});
test("new call", () => { if (changed) swallows("new"); });
test("named", () => tape("named", () => says("named")));
test("live", () => live(() => assert.equal(execFileSync("sh", ["-c", "echo $PPID"]) * 1, process.pid)));
test("fails later", () => { says("later"); assert.ok(!process.env.BROKEN); });
test("fetches", async () => assert.equal(await (await fetch("SERVER")).text(), "served"));
test.skip("skipped", () => says("skipped"));
let meet;
const met = new Promise((resolve) => { meet = resolve; });
together({
  first: async () => { says("first"); await met; says("first-again"); },
  second: async () => { says("second"); meet(); await tick(); says("second-again"); },
});
`;

const SERVER = `const server = http.createServer((_, answer) => answer.end("served"))
  .listen(0, "127.0.0.1", () => process.stdout.write(String(server.address().port)));`;

/** `failed` reads the titles of the tests that failed from the output of `command`. */
export function sharedScenarios({ files, file, header, command, failed }) {
  const project = new Project(files);
  const folder = file.replace(/\.(\w+)$/, "-$1");
  const words = (text) => [...text.matchAll(/argv: \[say, "?([\w-]+)/g)].map(([, word]) => word).join(" ");
  let recorded;

  test("each test, group and import that makes a call gets its own cassette", async (t) => {
    const server = spawn(process.execPath, ["-e", SERVER]);
    t.after(() => server.kill());
    const [port] = await once(server.stdout, "data");
    project.write({ [file]: header + SUITE.replace("SERVER", `http://127.0.0.1:${port}/`) });
    const output = project.passes(`FIELDTAPE=missing ${command}`);
    assert.ok(
      output.includes(`recorded tests/cassettes/${folder}/group.one.yaml: 3 calls from ${file}`),
      output,
    );
    recorded = project.cassettes();
    const short = (name) => name.replace(`${folder}/`, "").replace(/-[0-9a-f]{10}$/, "-HASH");
    const found = Object.entries(recorded).map(([name, text]) => `${short(name)}: ${words(text)}`);
    const expected = [
      "@import: import describe",
      "fetches: ",
      "group@hooks: before-all after-all",
      "group.one: before-each one after-each",
      "group.it_s__odd__1_2-HASH: before-each odd after-each",
      ...["same: row0", "same-HASH: row1", "Same-HASH: row2", "named: named", "fails_later: later"],
      ...["together.first: first first-again", "together.second: second second-again"],
    ];
    assert.deepEqual(found.sort(), expected.sort());
  });

  test("a swallowed miss fails just its test, and the remedy works as printed", () => {
    const { status, output } = project.run(`CHANGED=1 ${command}`);
    assert.deepEqual([status, failed(output).sort()], [1, ["it's (odd) 1/2", "new call"]], output);
    assert.doesNotMatch(output, /never played/);
    const remedies = new Set(output.match(/FIELDTAPE=.*/g));
    assert.equal(remedies.size, 2, output);
    const remedy = [...remedies].find((line) => line.includes("odd"));
    project.passes(`CHANGED=1 ${remedy}`);
    const now = project.cassettes();
    assert.deepEqual(Object.keys(now), Object.keys(recorded));
    assert.ok(Object.values(now).some((text) => words(text) === "before-each odd1 after-each"));
    const verified = project.passes(`PATH="$PWD/bin:$PATH" fieldtape verify --yes ${folder}/same`);
    assert.match(verified, /\^same\$.*with this cassette's calls live.*^same /ms);
  });

  test("a failing test leaves its cassette as it was", () => {
    fs.writeFileSync(project.at(file), header + SUITE.replace(/test\("fetches".*/, "")); // Its server has gone.
    assert.equal(project.run(`BROKEN=1 FIELDTAPE=record ${command}`).status, 1);
    const now = project.cassettes();
    const pending = Object.keys(now).filter((name) => name.endsWith(".pending"));
    assert.deepEqual(pending, [`${folder}/fails_later.pending`]);
    assert.equal(now[`${folder}/fails_later`], recorded[`${folder}/fails_later`]);
  });
}
