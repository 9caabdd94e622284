import assert from "node:assert/strict";
import childProcess from "node:child_process";
import test from "node:test";
import { alert, parseNaively, triage } from "./triage.js";

const outage = "The server is on fire!";

test("a typed fake lets the naive parser pass", (t) => {
  t.mock.method(childProcess, "execFileSync", () => '{"priority": "urgent"}');
  assert.equal(triage(outage, parseNaively), "urgent");
});

test("on the real output the naive parser ignores an outage", () => {
  assert.equal(triage(outage, parseNaively), "ignore");
});

test("the mended parser finds the answer", () => {
  assert.equal(triage(outage), "urgent");
});

test("the alert arrives in pieces", async () => {
  const pieces = [];
  for await (const piece of alert(outage)) pieces.push(piece);
  assert.ok(pieces.filter(Boolean).length > 1);
});
