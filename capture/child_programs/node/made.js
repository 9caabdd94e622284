"use strict";
/** Note what this thread makes at random, as evidence that an id in a call was not typed. */
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.takeMade = takeMade;
exports.watchCrypto = watchCrypto;
exports.watchMath = watchMath;
const node_crypto_1 = __importDefault(require("node:crypto"));
const node_module_1 = require("node:module");
const wrap_js_1 = require("./wrap.js");
const [LONGEST, MOST_DRAWS, MOST_FRACTIONS] = [64, 20_000, 2000];
const draws = [];
const fractions = [];
const watched = new WeakSet();
/** Return what has been made since the last call. */
function takeMade() {
    const digits = fractions.splice(0).flatMap((each) => [36, 16].map((base) => each.toString(base).slice(2)));
    return { pid: process.pid, draws: draws.splice(0), fractions: digits };
}
function watchCrypto() {
    const note = (real, words) => {
        const drawn = real(...words);
        if (typeof drawn === "string")
            keep(draws, drawn.replaceAll("-", ""), MOST_DRAWS);
        if (ArrayBuffer.isView(drawn) && drawn.byteLength <= LONGEST) {
            keep(draws, Buffer.from(drawn.buffer, drawn.byteOffset, drawn.byteLength).toString("hex"), MOST_DRAWS);
        }
        return drawn;
    };
    const webCrypto = Object.getPrototypeOf(node_crypto_1.default.webcrypto);
    for (const name of ["randomUUID", "randomBytes", "randomFillSync"])
        (0, wrap_js_1.wrap)(node_crypto_1.default, name, note);
    for (const name of ["randomUUID", "getRandomValues"])
        (0, wrap_js_1.wrap)(webCrypto, name, note);
    (0, node_module_1.syncBuiltinESMExports)();
}
/** Each of a runner's sandboxes has its own `Math`. */
function watchMath(math) {
    if (watched.has(math))
        return;
    watched.add(math);
    const real = math.random;
    math.random = function random() {
        return keep(fractions, real(), MOST_FRACTIONS);
    };
}
function keep(list, value, most) {
    // The oldest stay too, since those made at import are in use throughout.
    if (list.length > most)
        list.splice(most / 4, most / 2);
    list.push(value);
    return value;
}
