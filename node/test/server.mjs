// A server with a path for each way in which HTTP can be awkward.
import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";

export const BYTES = Buffer.from(Array.from({ length: 200_000 }, (_, n) => (n * 7) % 256));
const STREAM = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };

async function stream(response, events) {
  response.writeHead(200, STREAM);
  for (const event of events) await sleep(5, response.write(event));
}
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (type, rest) => `event: ${type}\n${data({ type, ...rest })}`;
let attempts = 0;

const paths = {
  echo: (response, body) => response.end(body),
  size: (response, body) => response.end(`${body.length > 0}`),
  digest: (response, body) => response.end(createHash("md5").update(body).digest("base64url").slice(0, 6)),
  bytes: (response) => response.end(BYTES),
  empty: (response) => response.writeHead(204).end(),
  gzip: (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(zlib.gzipSync("packed")),
  br: (response) =>
    response.writeHead(200, { "content-encoding": "br" }).end(zlib.brotliCompressSync("packed")),
  redirect: (response) => response.writeHead(302, { location: "/gzip" }).end(),
  repeated: (response) =>
    response.writeHead(200, { "set-cookie": ["a=1", "b=2"], via: ["x", "y"] }).end("ok"),
  events: (response) => stream(response, ["one\n", "two\n", "three\n"]).then(() => response.end()),
  open: (response) => stream(response, ["one\n"]),
  torn: (response) => stream(response, ["one\n"]).then(() => response.destroy()),
  silent() {},
  hangup: (response) => response.destroy(),
  reset: (response) => response.socket.resetAndDestroy(),
  async completions(response) {
    if (attempts++ % 2 === 0)
      return response.writeHead(429, { ...JSON_TYPE, "retry-after": "0.01" }).end("{}");
    const chunk = (delta, finish_reason = null) =>
      data({ id: "c", choices: [{ index: 0, delta, finish_reason }] });
    const call = (rest) => ({ tool_calls: [{ index: 0, id: "t", type: "function", function: rest }] });
    const first = { role: "assistant", ...call({ name: "page", arguments: '{"who":' }) };
    await stream(response, [chunk(first), chunk(call({ arguments: '"ann"}' }), "tool_calls")]);
    response.end("data: [DONE]\n\n");
  },
  async messages(response) {
    await stream(response, [
      named("message_start", { message: { id: "m", role: "assistant", content: [], usage: {} } }),
      named("content_block_start", {
        index: 0,
        content_block: { type: "tool_use", name: "page", input: {} },
      }),
      named("content_block_delta", {
        index: 0,
        delta: { type: "input_json_delta", partial_json: '{"who":"ann"}' },
      }),
      named("content_block_stop", { index: 0 }),
      named("message_stop"),
    ]);
    response.end();
  },
};

/** Start one on loopback. Its `seen` counts the requests. */
export async function serve(certificate) {
  const server = (certificate ? https : http).createServer(certificate ?? {}, async (request, response) => {
    server.seen++;
    response.sendDate = false;
    paths[request.url.split("?")[0].split("/").at(-1)](response, await buffer(request));
  });
  server.on("connection", (socket) => socket.unref()).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return Object.assign(server, { seen: 0, port, url: `http${certificate ? "s" : ""}://127.0.0.1:${port}` });
}
