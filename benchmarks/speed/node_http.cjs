// One tool's side of the comparison in Node: node_http.cjs TOOL URL
//
// It records 300 POSTs, and prints the least wall time of loading and replaying them. CPU time would leave out
// fieldtape's engine, which is another process.
const load = require("node:module").createRequire(`${__dirname}/../../node/`);

const [tool, url] = process.argv.slice(2);
const WORDS = "the quick brown fox jumps over a lazy dog ".repeat(47);

async function posts() {
  for (let number = 0; number < 300; number++) {
    const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: WORDS + number }] });
    const response = await fetch(url, { method: "POST", body, headers: { "content-type": "application/json" } });
    if ((await response.text()).length < WORDS.length) throw new Error(`${tool} served a wrong answer.`);
  }
}

const tools = {
  live: posts,
  fieldtape(mode) {
    process.env.FIELDTAPE = mode;
    return load("fieldtape").tape("posts", posts);
  },
  async nock(mode) {
    const { back } = load("nock");
    back.fixtures = process.cwd();
    back.setMode(mode === "record" ? "record" : "lockdown");
    const { nockDone } = await back("posts.json");
    await posts();
    nockDone();
  },
};

(async () => {
  await tools[tool]("record");
  if (tool === "fieldtape" && !require("node:fs").readFileSync("tests/cassettes/posts.yaml").includes(url)) {
    throw new Error("fieldtape recorded nothing, so its replay would be live.");
  }
  const times = [];
  while (times.length < 3) {
    const start = performance.now();
    await tools[tool]("replay");
    times.push(performance.now() - start);
  }
  console.log(Math.min(...times) / 1000);
})();
