/** Replace a method with one that is given the original. */
export function wrap<Self, Words extends unknown[]>(
  owner: object,
  name: string,
  hook: (real: (...words: Words) => unknown, words: Words, self: Self) => unknown,
): void {
  const apply = (real: () => unknown, self: Self, words: Words) =>
    hook((...chosen) => Reflect.apply(real, self, chosen), words, self);
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
}
