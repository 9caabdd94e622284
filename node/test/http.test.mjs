import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import { on, once } from "node:events";
import fs from "node:fs";
import http, { get } from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import axios from "axios";
import OpenAI from "openai";
import { BYTES, serve } from "./server.mjs";

const earlyFetch = fetch;
const { cassette, live, packageFolder, record, tape } = await import("./project.mjs");
const server = await serve();
const { url } = server;
const closed = await serve();
closed.close();
const undici = await import("undici");
let count = 0;

/** Run a scenario live, recording and replaying. Its caller must see the same, and the replay no server. */
async function sameThreeTimes(scenario) {
  const name = `http-${++count}`;
  const seen = await scenario();
  assert.deepEqual(await record(name, scenario), seen, "recording");
  const requests = server.seen;
  assert.deepEqual(await tape(name, { unused: "fail" }, scenario), seen, "replay");
  assert.equal(server.seen, requests);
  return seen;
}

function shape(error) {
  const { name, message, code, errno, syscall, address, port, cause } = error;
  return {
    name,
    message,
    code,
    errno,
    syscall,
    address,
    port,
    cause: cause instanceof Error && shape(cause),
  };
}

const byFetch = (send) => async (to, body) => {
  const response = await send(to, { method: body ? "POST" : "GET", body, signal: limit(to) });
  const { status, headers } = response;
  return [
    status,
    headers.get("via"),
    headers.getSetCookie().length,
    Buffer.from(await response.arrayBuffer()),
  ];
};
const limit = (to) => (to.endsWith("silent") ? AbortSignal.timeout(300) : undefined);
const clients = {
  fetch: byFetch((...words) => fetch(...words)),
  "a reference to fetch that is older than the package": byFetch(earlyFetch),
  async undici(to, body) {
    const options = { method: body ? "POST" : "GET", body, dispatcher: pool, signal: limit(to) };
    const response = await undici.request(to, options);
    return [response.statusCode, response.headers.via, (await response.body.arrayBuffer()).byteLength > 0];
  },
  async http(to, body) {
    const request = http.request(to, { method: body ? "POST" : "GET", signal: limit(to) });
    const [response] = await once(request.end(body), "response");
    return [response.statusCode, response.headersDistinct.via, (await response.toArray()).length > 0];
  },
  async axios(to, data) {
    const timeout = limit(to) && 300;
    const response = await axios({ url: to, method: data ? "POST" : "GET", data, timeout, proxy: false });
    return [response.status, response.headers.via, response.data];
  },
};
const pool = new undici.Agent();

for (const [name, send] of Object.entries(clients)) {
  test(`answers and failures are the same with ${name}`, async () => {
    const paths = "bytes empty gzip redirect repeated events torn hangup reset silent".split(" ");
    await sameThreeTimes(async () => {
      const seen = {
        upload: await send(`${url}/digest`, BYTES),
        refused: await send(closed.url).catch(shape),
      };
      for (const path of paths) seen[path] = await send(`${url}/${path}`).catch(shape);
      return seen;
    });
  });
}

test("a stream comes chunk by chunk, and can be left", async () => {
  const seen = await sameThreeTimes(async () => {
    const chunks = [];
    const [response] = await once(get(`${url}/events`), "response");
    await once(
      response.on("data", (chunk) => chunks.push(String(chunk))),
      "end",
    );
    for await (const chunk of (await fetch(`${url}/open`)).body)
      return [...chunks, String(Buffer.from(chunk))];
  });
  assert.deepEqual(seen, ["one\n", "two\n", "three\n", "one\n"]);
});

test("forms, streamed uploads and 100-continue", () =>
  sameThreeTimes(async () => {
    const form = new FormData();
    form.append("file", new Blob([BYTES]), "a.bin");
    const streamed = { method: "POST", body: new Blob(["a", "b"]).stream(), duplex: "half" };
    const request = http.request(`${url}/echo`, { method: "PUT", headers: { expect: "100-continue" } });
    request.on("continue", () => request.end("late"));
    return [
      await text((await once(request, "response"))[0]),
      await (await fetch(`${url}/size`, { method: "POST", body: form })).text(),
      (await axios.post(`${url}/size`, form, { proxy: false })).data,
      await (await fetch(`${url}/echo`, streamed)).text(),
    ];
  }));

test("https is verified by the caller's own agent", async () => {
  const script = "import trustme; a = trustme.CA(); a.cert_pem.write_to_path('ca.pem')\n";
  const issue = "a.issue_cert('127.0.0.1').private_key_and_cert_chain_pem.write_to_path('key.pem')";
  execFileSync(`${packageFolder}/../.venv/bin/python`, ["-c", script + issue]);
  const [ca, key] = [fs.readFileSync("ca.pem"), fs.readFileSync("key.pem")];
  const secure = await serve({ key, cert: key });
  const [agent, dispatcher] = [
    new https.Agent({ ca, keepAlive: true }),
    new undici.Agent({ connect: { ca } }),
  ];
  const seen = await sameThreeTimes(async () => [
    await text((await once(https.get(`${secure.url}/repeated`, { agent }), "response"))[0]),
    await (await undici.fetch(`${secure.url}/gzip`, { dispatcher })).text(),
    await fetch(`${secure.url}/bytes`).catch((error) => error.cause.code),
  ]);
  assert.deepEqual([...seen, secure.seen], ["ok", "packed", "UNABLE_TO_VERIFY_LEAF_SIGNATURE", 4]);
});

test("the model SDKs stream tool calls, retry a 429, and replay with another key", async () => {
  const keys = ["a", "b", "c"].map((letter) => `sk-${`${letter}1Zq`.repeat(9)}`);
  const asked = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "page Ann" }] };
  const seen = await sameThreeTimes(async () => {
    const options = { baseURL: url, apiKey: keys.pop() };
    const completion = await new OpenAI(options).chat.completions.stream(asked).finalMessage();
    const message = await new Anthropic(options).messages.stream(asked).finalMessage();
    return [completion.tool_calls[0].function.arguments, message.content[0].input];
  });
  assert.deepEqual(seen, ['{"who":"ann"}', { who: "ann" }]);
  assert.doesNotMatch(cassette(`http-${count}`), /1Zq/);
});

test("a miss rejects with the report, and fails the tape though it is caught", async () => {
  await record("miss", () => clients.fetch(`${url}/gzip`));
  const report = { name: "Miss", message: /http\.test\.mjs:\d+[\s\S]*\/gzip/ };
  let caught;
  const run = async () => {
    caught = await Promise.allSettled([clients.fetch(`${url}/other`), clients.http(`${url}/other`)]);
  };
  await assert.rejects(tape("miss", run), report);
  for (const { reason } of caught) assert.throws(() => assert.fail(reason), report);
});

test("concurrent tapes and live calls share a kept connection", async () => {
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const say = async (word) => [
    await text((await once(http.request(`${url}/echo`, { method: "POST", agent }).end(word), "response"))[0]),
    await (await fetch(`${url}/echo`, { method: "POST", body: word })).text(),
  ];
  for (const open of [record, tape]) {
    const before = server.seen;
    const taped = ["a", "b", "c"].map((word) => open(word, { unused: "fail" }, () => say(word)));
    const said = await Promise.all([...taped, live(() => say("d"))]);
    assert.deepEqual([said.flat().join(""), server.seen - before], ["aabbccdd", open === tape ? 2 : 8]);
  }
});

test("a server that the test starts may get another port", async () => {
  const run = async () => {
    const own = await serve();
    return (await fetch(`${own.url}/gzip`)).text().finally(() => own.close());
  };
  assert.deepEqual([await record("port", run), await tape("port", run)], ["packed", "packed"]);
});

test("what no tape can serve is refused, unless it passes through", async () => {
  const upgrade = { headers: { connection: "upgrade", upgrade: "websocket" } };
  const lookup = (_name, _options, found) => found(null, [{ address: "127.0.0.1", family: 4 }]);
  const attempts = [
    () => net.connect({ host: "database.invalid", port: new URL(url).port, lookup }),
    () => http2.connect(closed.url),
    () => get(`${url}/echo`, upgrade),
  ];
  for (const attempt of attempts) {
    await assert.rejects(
      record("refused", () => once(attempt(), "error")),
      /cannot serve/,
    );
  }
  await record("none", () => clients.fetch(`${url}/gzip`));
  const options = { passthrough: ["127.0.0.1"], unused: "ignore" };
  assert.equal(await tape("none", options, async () => (await fetch(`${url}/repeated`)).text()), "ok");
  const [error] = await tape("none", options, () => once(http2.connect(closed.url), "error"));
  assert.equal(error.code, "ECONNREFUSED");
});

test("UDP and look-ups are refused, except to loopback", async (t) => {
  const listener = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  const sender = dgram.createSocket({ type: "udp4", lookup: (_n, _f, found) => found(null, "127.0.0.1", 4) });
  const resolver = new dns.promises.Resolver();
  resolver.setServers([`127.0.0.1:${port}`]);
  t.after(() => [listener.close(), sender.close()]);
  const send = (word, host) => new Promise((resolve) => sender.send(word, port, host, resolve));
  const heard = on(listener, "message");
  await assert.rejects(
    record("udp", () => send("refused", "metrics.invalid")),
    /cannot serve UDP/,
  );
  await assert.rejects(
    record("udp", () => resolver.resolve4("a.invalid")),
    /cannot serve a look-up/,
  );
  await record("udp", () => send("local", "127.0.0.1"));
  await record("udp", { passthrough: ["metrics.invalid"] }, () => send("named", "metrics.invalid"));
  for (const word of ["local", "named"]) assert.equal(String((await heard.next()).value[0]), word);
});

test("what nock answers is not stored, and what it lets by is", async (t) => {
  const { default: nock } = await import("nock");
  t.after(() => nock.restore());
  // fieldtape: claim source="made up on purpose: nock itself is under test" date=2026-12-30
  nock("http://typed.invalid").get("/").times(2).reply(200, "typed");
  await record("nock", async () => {
    for (const send of [clients.fetch, clients.http]) {
      await send("http://typed.invalid/");
      await send(`${url}/repeated`);
    }
  });
  assert.doesNotMatch(cassette("nock"), /typed/);
  assert.equal(cassette("nock").match(/url: .*repeated/g).length, 2);
});

test("the Python package ships these very hooks", () => {
  for (const name of fs
    .readdirSync(`${packageFolder}/dist/hooks/http`)
    .filter((each) => each.endsWith(".js"))) {
    const read = (folder) => fs.readFileSync(`${packageFolder}/${folder}/${name}`, "utf8");
    assert.equal(read("../capture/child_programs/node"), read("dist/hooks/http"), "Run: npm run preload");
  }
});

test("a secret that a test sets inside its tape is not stored", async (t) => {
  const token = ["Zk29dk", "SSla01Pqq77"].join("");
  t.after(() => delete process.env.LATE_TOKEN);
  await record("late-secret", async () => {
    await (await fetch(`${url}/echo`)).text();
    process.env.LATE_TOKEN = token;
    await (await fetch(`${url}/${token}/echo`)).text();
  });
  assert.ok(!cassette("late-secret").includes(token));
});
