// The entries are not compiled, so that they can say what to do where an install has run no scripts.
const Module = require("node:module");
const path = require("node:path");

// jest and vitest load the entries anew in each sandbox. Node's own loader gives them all one copy of the
// rest, which their mocks and fake timers do not reach.
const load = (name) => Module._load(path.join(__dirname, `../dist/${name}.js`));

try {
  load("core").enter(globalThis);
} catch (error) {
  if (!["MODULE_NOT_FOUND", "ENOENT"].includes(error.code)) throw error;
  const command = `node ${JSON.stringify(path.join(__dirname, "../build.cjs"))}`;
  throw new Error(`fieldtape is not compiled, since its install scripts did not run. Run:\n  ${command}`);
}

module.exports = load;
