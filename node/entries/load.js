// The entries are not compiled, so that they can say what to do where an install has run no scripts.
const Module = require("node:module");

// jest and vitest load the entries anew in each sandbox. Node's own loader gives them all one copy of the
// rest, which their mocks and fake timers do not reach.
const load = (name) => Module._load(`${__dirname}/../dist/${name}.js`);

const { resolve } = Module._load("node:path");
if (!Module._load("node:fs").existsSync(resolve(__dirname, "../dist/core.js"))) {
  const command = `node ${JSON.stringify(resolve(__dirname, "../build.cjs"))}`;
  throw new Error(`fieldtape is not compiled, since its install scripts did not run. Run:\n  ${command}`);
}
load("core").enter(globalThis);

module.exports = load;
