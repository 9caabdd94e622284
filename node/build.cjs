// Compile src/ into dist/, also where npm installs from a clean checkout.
//
// There npm runs `prepare` without the development packages, so npx fetches the compiler. A checkout that
// is read-only is left alone, and `postinstall` compiles the installed copy.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { devDependencies } = require("./package.json");

function isWanted() {
  if (process.argv.includes("--if-missing")) return !fs.existsSync(`${__dirname}/dist/index.js`);
  try {
    fs.accessSync(__dirname, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

if (isWanted()) {
  const compiler = `typescript@${devDependencies.typescript}`;
  const own = `${__dirname}/node_modules/typescript/bin/tsc`;
  const fetched = ["npx", "--yes", "--prefer-offline", `--package=${compiler}`, "tsc"];
  const [program, ...words] = fs.existsSync(own) ? [process.execPath, own] : fetched;
  // Settings such as --global and --dry-run are meant for the outer npm, and not for the compiler's.
  const outer = /^npm_config_(global|dry_run|local_prefix|location)$/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));
  const { status } = spawnSync(program, [...words, "--noCheck"], { cwd: __dirname, env, stdio: [0, 2, 2] });
  if (status !== 0) {
    process.exitCode = 1;
    console.error(
      `\nfieldtape could not be compiled. That takes ${compiler}, from the registry or from npm's cache.\n` +
        `With no registry, install the archive that this makes on another machine: npm pack ${__dirname}`,
    );
  }
}
