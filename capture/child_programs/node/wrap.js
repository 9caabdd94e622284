"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.wrap = wrap;
/** Replace a method with one that is given the original. */
function wrap(owner, name, hook) {
    const apply = (real, self, words) => hook((...chosen) => Reflect.apply(real, self, chosen), words, self);
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
}
