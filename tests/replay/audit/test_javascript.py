"""The audit of JavaScript and TypeScript tests, and of those that it cannot read."""

import pytest

CLAIM = 'fieldtape: claim source="gh 2.62 manual" date=2026-08-25'
APPLICATION = {
    "src/git.ts": """
        import { execFile } from "node:child_process";
        import { promisify } from "node:util";
        const run = promisify(execFile);
        export async function branch(): Promise<string> {
          const { stdout } = await run("git", ["branch", "--show-current"]);
          return stdout.trim();
        }
        export const slug = (text: string) => text.toLowerCase();
        export class Api { async user() { return (await fetch("https://api.github.com/zen")).json(); } }
        """,
    "src/both.js": 'export { default } from "./user.js"; export { default as user } from "./user.js";',
    "src/user.js": 'export default async () => (await fetch("/user")).json();',
    "src/pure.js": "module.exports = { exec: (text) => ({ stdout: text }), fetch: (key) => key };",
    "tsconfig.json": '{ /* Aliases. */ "compilerOptions": { "paths": { "@shop/*": ["./src/*"], }, }, }',
    "packages/core/package.json": '{"name": "@acme/core"}',
    "packages/core/src/index.ts": 'export { load as loadUser } from "./users"; export * from "./text";',
    "packages/core/src/text.ts": "export const titleCase = (text) => text.toUpperCase();",
    "packages/core/src/users.ts": """
        const send = (path) => retry(async () => { const reply = await fetch(path); return reply.json(); });
        async function getJson(path, deps = { send }) { return (await deps.send(path)).data; }
        export const load = async (id) => (await getJson(`/users/${id}`)).user;
        export class Store { async listOrders() { return getJson("/orders"); } }
        """,
    "src/checks.ts": """
        import { execSync } from "child_process";
        import { branch } from "./git";
        export function label(text) { execSync("git --version"); return text.trim(); }
        export async function isMain() { return (await branch()) === "main" ? "yes" : "no"; }
        export function pick(name) { if (name) return name.trim(); return branch(); }
        """,
    "src/shell.ts": """
        import { execSync } from "child_process";
        const sh = (line) => execSync(line);
        export const version = (run = sh) => run("git --version");
        export const head = memoize(() => { let out = ""; out += sh("git rev-parse @"); return out; });
        export function push() { sh("git push"); }
        export class Failed extends Error {}
        export class Billing { async list() { return (await fetch("/bills")).json(); } }
        export const total = (billing) => billing.list().length;
        """,
    "tests/support.ts": """
        import { execSync } from "child_process";
        export function answerWith(text: string) { vi.mocked(execSync).mockReturnValue(text); }
        """,
}
# Each line that ends in `//!` supplies an answer, and no other does.
SUITES = {
    "vitest.test.ts": """
        import { execSync, execFile, spawn } from "node:child_process";
        import * as cp from "child_process";
        import { execa } from "execa";
        import { answerWith } from "./support.js";
        const { run } = vi.hoisted(() => ({ run: vi.fn() }));
        vi.mock("node:child_process", async (importOriginal) => ({
          ...(await importOriginal<typeof import("node:child_process")>()),
          spawnSync: run,
          exec: vi.fn((command, done) => done(null, "main")), //!
          fork: vi.fn(),
        }));
        it("answers", async () => {
          run.mockReturnValue({ status: 0, stdout: "x" }); //!
          run.mockReturnValue({ status: 1, stdout: "" });
          vi.mocked(execSync).mockReturnValueOnce(Buffer.from("a")).mockReturnValueOnce("b"); //!
          (execFile as unknown as Mock).mockImplementation((_a, _b, done) => { done(null, "out", ""); }); //!
          vi.spyOn(cp, "execSync");
          vi.spyOn(cp, "execSync").mockImplementation(() => { throw new Error("not found"); }); //!
          vi.spyOn(cp, "execSync").mockImplementation(() => { throw new Error("should not be called"); });
          vi.mocked(execa).mockResolvedValue({ exitCode: 0 } as any);
          vi.mocked(execa).mockResolvedValue({ stdout: "v1" } as any); //!
          answerWith("dev"); //!
          answerWith("");
          expect(await go()).toEqual({ stdout: "x" });
        });
        const exec = (command) => execSync(`git ${command}`, { cwd: "real" });
        it("streams", () => {
          const child = Object.assign(new EventEmitter(), { stdout: new EventEmitter() });
          vi.mocked(spawn).mockReturnValue(child);
          child.stdout.emit("data", "one"); //!
          child.stdout.emit("data", "two");
          child.emit("close", 0);
          process.stdout.write("hello");
          const other = new EventEmitter();
          other.stdout = Readable.from(["one"]);
          vi.mocked(spawn).mockReturnValue(other); //!
          const query = { exec: vi.fn().mockResolvedValue([{ name: "a" }]) };
        });
        it.each(["a"])("takes %s", (text) => {
          vi.mocked(execSync).mockReturnValue(text); //!
        });
        """,
    "fetch.spec.jsx": """
        import axios from "axios";
        const reply = (body) => new Response(JSON.stringify(body));
        const mock = jest.fn();
        global.fetch = mock;
        test("answers", () => {
          mock.mockResolvedValue({ ok: true, json: jest.fn().mockResolvedValue({ id: 1 }) }); //!
          mock.mockResolvedValue({ ok: true, status: 200 });
          mock.mockResolvedValue({ ok: false }); //!
          mock.mockResolvedValue(reply({ id: 2 })); //!
          mock.mockImplementation(() => new Promise(() => {}));
          fetch.mockRejectedValue(new TypeError("offline")); //!
          globalThis.fetch = async () => Response.json([]); //!
          vi.stubGlobal("fetch", vi.fn(async () => new Response("hi"))); //!
          vi.stubGlobal("fetch", vi.fn(async () => new Response(null, { status: 204 })));
          const built = new Response("hi");
          mock.mockResolvedValue(built); //!
          global.fetch = (url) => { seen.add("call"); return fetch(url, { method: "GET" }); };
          mock.mockResolvedValue(reply({ done: true })); //!
          fetchMock.mockOnce("{}"); //!
          const send = jest.fn().mockRejectedValue(new Error("offline")); //!
          client({ fetch: send });
          const makeOctokit = (type) => ({ users: { get: async () => ({ data: { type } }) } });
          makeOctokit("User"); //!
          axios.get.mockResolvedValue({ data: { id: 3 } }); //!
          axios.isAxiosError.mockReturnValue("yes");
          client({ fetch: async () => new Response("injected") }); //!
          triage("down", async () => ({ stdout: "urgent" })); //!
          app.get("/", () => new Response("my own server"));
          render(<Page title="x" />);
        });
        """,
    "libraries.test.mjs": """
        import nock from "nock";
        import { http, HttpResponse, rest } from "msw";
        import fetchMock from "fetch-mock";
        import { MockAgent } from "undici";
        import MockAdapter from "axios-mock-adapter";
        nock("https://a.test").get("/a").reply(200, { id: 1 }); //!
        nock("https://a.test").get("/a").reply(204);
        nock("https://a.test").get("/a").reply(500); //!
        http.get("/a", () => new HttpResponse(null, { status: 503 })); //!
        rest.get("/a", (req, res, ctx) => res(ctx.status(404))); //!
        nock("https://a.test").get("/a").replyWithError("reset"); //!
        http.get("/a", () => HttpResponse.json({ id: 1 })); //!
        http.get("/a", () => new HttpResponse(null, { status: 200 }));
        rest.get("/a", (req, res, ctx) => res(ctx.status(200), ctx.json({ id: 1 }))); //!
        fetchMock.get("/a", { id: 1 }); //!
        fetchMock.mock("/a", "text"); //!
        fetchMock.get("/a", 200);
        new MockAgent().get("https://a.test").intercept({ path: "/" }).reply(200, "hi"); //!
        new MockAdapter(axios).onGet("/a").reply(200, []); //!
        """,
    "sinon.test.cjs": """
        const cp = require("child_process");
        const { mock } = require("node:test");
        const proxyquire = require("proxyquire");
        let stub;
        beforeEach(() => { stub = sandbox.stub(cp, "exec"); });
        it("answers", (t) => {
          stub.withArgs("ls").yields(null, "a"); //!
          stub.withArgs("ls").yields(null, "");
          sinon.stub(cp, "execSync").returns("a"); //!
          sinon.replace(cp, "execSync", sinon.fake.returns("a")); //!
          sinon.stub(Date, "now").returns(5);
          t.mock.method(cp, "execSync", () => "a"); //!
          mock.method(globalThis, "fetch", async () => new Response("a")); //!
          mock.module("node:child_process", { namedExports: { execSync: mock.fn(() => "a") } }); //!
          proxyquire("../src/a", { "cross-spawn": { sync: () => ({ stdout: "a" }) } }); //!
        });
        """,
    "models.test.ts": """
        import Anthropic from "@anthropic-ai/sdk";
        import { generateText } from "ai";
        const ask = jest.fn(), other = jest.fn();
        jest.mock("openai", () => ({ default: class { chat = { completions: { create: ask } }; } }));
        (Anthropic as jest.Mock).mockImplementation(() => ({ apiKey: "k", messages: { create: other } }));
        it("answers", () => {
          ask.mockResolvedValue(completion("hi")); //!
          other.mockResolvedValue({ content: [{ type: "text", text: "hi" }] }); //!
          jest.mocked(generateText).mockResolvedValue({ text: "hi" }); //!
        });
        """,
    "own.test.ts": """
        import { Api, branch, slug } from "../src/git";
        import * as pure from "../src/pure";
        vi.mock("@/git", () => ({ branch: async () => "main", slug: () => "a" })); //!
        vi.mock("../src/pure", () => ({ exec: vi.fn(() => ({ stdout: "a" })), fetch: () => "a" }));
        it("answers", () => {
          vi.mocked(branch).mockResolvedValue("dev"); //!
          vi.mocked(slug).mockReturnValue("a");
          vi.spyOn(Api.prototype, "user").mockResolvedValue({ id: 1 }); //!
          vi.spyOn(pure, "fetch").mockReturnValue("a");
        });
        """,
    "handed.test.ts": """
        import cp from "child_process";
        import * as shell from "../src/shell";
        let output;
        beforeEach(() => { vi.spyOn(cp, "execSync").mockImplementation(() => output); });
        function mockFetch(body) { routes.push(body); }
        function child(error) { const made = {}; if (error) { made.error = new Error("no"); } return made; }
        it("fills a variable", () => {
          output = "main"; //!
          mockFetch({ login: "ann" }); //!
          vi.spyOn(cp, "spawn").mockReturnValue(child());
        });
        it("hands fakes over", () => {
          const runner = vi.fn().mockResolvedValue("v1"); //!
          shell.version(runner);
          shell.total({ list: async () => [1] }); //!
          shell.total({ round: () => [1] });
          client.repos.get.mockResolvedValue({ data: { id: 1 } }); //!
          const error = new shell.Failed("rejected");
          vi.spyOn(shell, "push").mockRejectedValue(error); //!
          vi.spyOn(shell, "head").mockReturnValue("abc"); //!
        });
        it("lists commands", macro, [{ command: "git tag", stdout: "v1" }]); //!
        """,
    "layers.test.ts": """
        import { loadUser, titleCase } from "@acme/core";
        import { isMain, label, pick } from "@shop/checks";
        import { default as first, user } from "../src/both.js";
        it("answers", () => {
          vi.mocked(first).mockResolvedValue({ id: 1 }); //!
          vi.mocked(user).mockResolvedValue({ id: 1 }); //!
          vi.mocked(loadUser).mockResolvedValue({ id: 1 }); //!
          vi.mocked(titleCase).mockReturnValue("A");
          vi.mocked(isMain).mockResolvedValue("yes"); //!
          vi.mocked(label).mockReturnValue("a");
          vi.mocked(pick).mockReturnValue("a");
          const store = { listOrders: vi.fn(), titleCase: vi.fn() };
          store.listOrders.mockResolvedValue([{ id: 1 }]); //!
          store.titleCase.mockReturnValue("A");
        });
        """,
    "__mocks__/execa.js": """
        exports.execa = async () => ({ stdout: "a" }); //!
        """,
}
DOUBLE = 'vi.stubGlobal("fetch", async () => new Response("a"));'


def lines(report, rule="typed"):
    return sorted(finding["line"] for finding in report.of(rule))


@pytest.mark.parametrize("name", SUITES)
def test_each_answer_is_found_at_its_line_and_nothing_else(project, audit, name):
    for path, text in APPLICATION.items():
        project.write(path, text)
    text = project.write(f"tests/{name}", SUITES[name]).read_text()
    report = audit()
    assert lines(report) == [n for n, line in enumerate(text.split("\n"), 1) if line.endswith("//!")]
    assert not report.of("unread")
    assert not any("pytest" in finding["fix"] for finding in report["findings"])


def test_the_next_step_is_a_capture_if_a_wrapper_spells_out_the_call(project, audit):
    project.write("src/git.ts", APPLICATION["src/git.ts"])
    project.write("a.test.ts", 'it("on main", () => vi.mock("./src/git", () => ({ branch: () => "main" })));')
    project.write("b.test.ts", f'it("is up", () => {{ {DOUBLE} }});')
    first, second = (finding["fix"] for finding in audit().of("typed"))
    assert first == "fieldtape capture run on-main -- git branch --show-current"
    assert 'tape("is-up", …)' in second


@pytest.mark.parametrize(
    "text",
    [
        f"// {CLAIM}\n// More words.\n{DOUBLE}",
        f"{DOUBLE} // {CLAIM}",
        f"/* {CLAIM} */\nit('a', () => {{\n\n{DOUBLE}\n}});",
        f"/**\n * {CLAIM}\n */\ndescribe('a', () => {{\nit('b', () => {{\n{DOUBLE}\n}});\n}});",
    ],
)
def test_a_claim_covers_its_own_double_and_goes_stale(project, audit, text):
    project.write("a.test.js", f"{text}\n{DOUBLE}\n")
    assert [row["status"] for row in audit("--as-of", "2026-09-01")["fixtures"]] == ["typed", "claimed"]
    assert len(audit("--as-of", "2027-09-01").of("stale")) == 1


def test_a_baseline_survives_reformatting_but_no_other_answer(project, audit):
    project.write("a.test.ts", "it('a', () => { fetch.mockResolvedValue({'data': x => 'it\\'s', n: 1.50}) })")
    audit("--write-baseline", "known.json")
    text = (
        'it("a", () => {\r\n  fetch.mockResolvedValue({\r\n data: (x) => "it\'s",\r\n n: 1.5,\r\n });\r\n});'
    )
    (project.root / "a.test.ts").write_bytes(text.encode("utf-16"))
    assert len(audit("--baseline", "known.json")["baselined"]) == 1
    project.write("a.test.ts", text.replace("1.5", "2"))
    assert lines(audit("--baseline", "known.json")) == [2]


def test_a_file_that_the_grammar_rejects_is_scanned_and_counted_as_not_read(project, audit):
    project.write("a.test.ts", 'import defer * as a from "a";')
    report = audit()
    assert (lines(report, "unread"), report.failed) == ([1], False)
    project.write("a.test.ts", f"{DOUBLE}\nconst = = ;\n")
    report = audit()
    assert (lines(report), lines(report, "unread")) == ([1], [2])


def test_deep_and_circular_code_is_scanned(project, audit):
    deep = "[" * 3000 + "'a'" + "]" * 3000
    chain = "x" + ".a()" * 3000
    project.write("a.test.js", f"import './b.test.js';\nlet a = b, b = a;\n{chain};\nf({deep});\n{DOUBLE}")
    project.write("b.test.js", "import { c } from './b.test.js'; export * from './b.test.js'; c.mock(c());")
    assert lines(audit()) == [5]


def test_installed_built_and_application_files_are_not_scanned(project, audit):
    for name in (
        "node_modules/a/a.test.js",
        "dist/a.test.js",
        "build/a.test.js",
        "test/a.min.js",
        "src/a.js",
    ):
        project.write(name, DOUBLE)
    assert not audit()["findings"]


def test_a_test_in_another_language_is_counted_as_not_read(project, audit):
    tests = ["a_test.go", "spec/a_spec.rb", "src/ATest.java", "src/lib.rs", "tests/run.sh"]
    for name in [*tests, "main.go", "src/Latest.java"]:
        project.write(name, "#[test]")
    report = audit()
    assert ([finding["path"] for finding in report.of("unread")], report.failed) == (tests, False)


def test_a_cassette_that_a_node_test_may_use_is_no_orphan(project, audit):
    for name in ("triage", "forgotten"):
        project.capture(name, "true")
    project.write("a.test.ts", 'import { tape } from "fieldtape";\nit("a", () => tape("triage", run));')
    assert [finding["path"] for finding in audit().of("orphan")] == ["tests/cassettes/forgotten.yaml"]
    for other in ("tape(`for${rest}`, run)", 'import { tape as use } from "fieldtape"', '"fieldtape/vitest"'):
        project.write("other.mjs", other)
        assert not audit().of("orphan")
