import assert from "node:assert/strict";
import test from "node:test";
import { alert, parseNaively, triage } from "./triage.js";

const outage = "The server is on fire!";

test("on the real output the naive parser ignores an outage", async () => {
  assert.equal(await triage(outage, parseNaively), "ignore");
});

test("the mended parser finds the answer", async () => {
  assert.equal(await triage(outage), "urgent");
});

test("the alert arrives in pieces", async () => {
  const pieces = [];
  for await (const piece of alert(outage)) pieces.push(piece);
  assert.ok(pieces.filter(Boolean).length > 1);
});
