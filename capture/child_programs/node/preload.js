"use strict";
/** What `capture calls` and `replay run` load into a Node program, which needs no package for it. */
Object.defineProperty(exports, "__esModule", { value: true });
exports.preload = preload;
const node_child_process_1 = require("node:child_process");
const connections_js_1 = require("./connections.js");
const exchange_js_1 = require("./exchange.js");
const made_js_1 = require("./made.js");
const wrap_js_1 = require("./wrap.js");
/** Send this process's HTTP to the tape at `address`. `flag` is the option that loads this. */
function preload(address, flag, proxy) {
    // A client that saw the tape's proxy would tunnel through it for nothing. Only children need it.
    const hidden = Object.keys(process.env).filter((name) => proxy && process.env[name] === proxy);
    for (const name of hidden)
        delete process.env[name];
    const claim = {
        address: (_, isOwnServer) => (isOwnServer ? undefined : address),
        error: (message) => Object.assign(new Error(message), { name: "Miss" }),
    };
    const judge = async (connection) => {
        const report = await (0, exchange_js_1.reportOn)(connection, address);
        return report ? claim.error(report) : undefined;
    };
    (0, connections_js_1.route)({ claim: () => claim, judge: () => judge });
    (0, made_js_1.watchCrypto)();
    (0, made_js_1.watchMath)(Math);
    const binding = process.binding("spawn_sync");
    for (const owner of [node_child_process_1.ChildProcess.prototype, binding]) {
        (0, wrap_js_1.wrap)(owner, "spawn", (real, [options]) => {
            const has = (name) => options.envPairs?.some((pair) => pair.startsWith(`${name}=`));
            options.envPairs?.push(...hidden.filter((name) => !has(name)).map((name) => `${name}=${proxy}`));
            return real(keepFlag(options, flag));
        });
    }
}
/** A child may be given variables of its own, and a script of package.json may set NODE_OPTIONS anew. */
function keepFlag(options, flag) {
    const { args, envPairs } = options;
    const name = "NODE_OPTIONS=";
    const own = envPairs?.find((pair) => pair.startsWith(name));
    if (envPairs && !own?.includes(flag)) {
        const value = own ? `${flag} ${own.slice(name.length)}` : flag;
        options.envPairs = [...envPairs.filter((pair) => pair !== own), name + value];
    }
    if (args?.[1] === "-c" && args[2] && /(^|\/)(ba|da|z)?sh$/.test(args[0] ?? "")) {
        // Quoted text is matched first, so that it stays as it is.
        const line = args[2].replace(/'[^']*'|"[^"]*"|(?<![^\s;&|(])NODE_OPTIONS=/g, (found) => found === name ? `${name}'${flag} '` : found);
        options.args = args.with(2, line);
    }
    return options;
}
