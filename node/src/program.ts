/** Find the `fieldtape` program, or say how to install it. */

import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

/** Return the programs to try: the project's own first, then those on PATH. */
export function findPrograms(start: string, searchPath: string): string[] {
  const venvs = upwards(start).map((folder) => path.join(folder, ".venv", "bin"));
  const folders = [...venvs, ...searchPath.split(path.delimiter).filter(Boolean)];
  return [...new Set(folders.map((folder) => path.resolve(start, folder, "fieldtape")))].filter(existsSync);
}

/** Return the command that installs the program from the clone that this package came from. */
export function howToInstall(start: string): string {
  const root = upwards(start).find((folder) => existsSync(path.join(folder, "package.json"))) ?? start;
  const venv = path.relative(start, path.join(root, ".venv"));
  const sources = [path.dirname(__dirname), installedFrom(root)];
  const source = sources.find((each) => each && existsSync(path.join(each, "..", "replay", "engine")));
  const clone = source ? quoted(path.dirname(source)) : "PATH/TO/YOUR/CLONE/OF/fieldtape";
  const create = existsSync(path.join(root, ".venv/bin/pip")) ? "" : `python3 -m venv ${quoted(venv)} && `;
  return `${create}${quoted(`${venv}/bin/pip`)} install ${clone}`;
}

function installedFrom(root: string): string | undefined {
  try {
    const manifest = JSON.parse(readFileSync(path.join(root, "package.json"), "utf8"));
    const source: string = { ...manifest.dependencies, ...manifest.devDependencies }.fieldtape;
    return path.resolve(root, source.replace(/^file:/, ""));
  } catch {
    return undefined;
  }
}

function upwards(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

function quoted(word: string): string {
  return /^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
