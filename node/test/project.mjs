// Each test file works in a new project, with the engine of this checkout.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "project-")));
export const packageFolder = path.dirname(new URL(".", import.meta.url).pathname);
process.on("exit", () => fs.rmSync(root, { recursive: true, force: true }));
process.chdir(root);
fs.writeFileSync("package.json", "{}");
fs.mkdirSync("node_modules");
fs.symlinkSync(packageFolder, "node_modules/fieldtape");
process.env.PATH += `:${path.join(packageFolder, "../.venv/bin")}`;
delete process.env.FIELDTAPE;

export const { tape, openTape, live } = await import("fieldtape");

/** The mode is read as a tape opens. */
export function inMode(mode, open) {
  process.env.FIELDTAPE = mode;
  try {
    return open();
  } finally {
    delete process.env.FIELDTAPE;
  }
}

export const record = (...words) => inMode("record", () => tape(...words));
export const cassette = (name) => fs.readFileSync(`tests/cassettes/${name}.yaml`, "utf8");

let count = 0;

/** Run a scenario live, recording and replaying, and check that its caller sees the same each time. */
export async function sameThreeTimes(scenario, options = {}) {
  const name = `scenario-${++count}`;
  const seen = await scenario();
  assert.deepEqual(await record(name, options, scenario), seen, "recording");
  assert.match(cassette(name), /argv/);
  assert.deepEqual(await tape(name, { unused: "fail", ...options }, scenario), seen, "replay");
  return seen;
}
