/** Build the command that runs one test again, as nearly as possible in the way that this run was started. */

import path from "node:path";
import type { Rerun } from "./own_tapes.js";

const folder = process.cwd();
const variables = { ...process.env };
const VM_MODULES = "--experimental-vm-modules";

export const vitestRerun: Rerun = (file, titles, isTest) => {
  const script = npmScript("vitest");
  const once = /\brun\b/.test(variables.npm_lifecycle_script ?? "") ? [] : ["--run"];
  const start = script ? [...script, ...once] : ["npx", "vitest", "run"];
  return [...start, relative(file), ...filter(titles, isTest)];
};

export const jestRerun: Rerun = (file, titles, isTest) => {
  const isEsm = [...process.execArgv, variables.NODE_OPTIONS].join().includes(VM_MODULES);
  const start = npmScript("jest") ?? [...(isEsm ? [`NODE_OPTIONS=${VM_MODULES}`] : []), "npx", "jest"];
  return [...start, ...filter(titles, isTest), "--runTestsByPath", relative(file)];
};

/** Node holds a pattern against each title alone, and a subtest needs its parent to run. */
export function nodeRerun(file: string, title?: string): string[] {
  const flags = process.execArgv.filter((flag, index, all) => {
    const isValue = !flag.startsWith("-");
    return !(isValue ? (all[index - 1] ?? "") : flag).startsWith("--test");
  });
  const pattern = title === undefined ? [] : [`--test-name-pattern=^${escaped(title)}$`];
  const options = variables.NODE_OPTIONS?.includes("fieldtape") ? ["--import", "fieldtape/node-test"] : [];
  return ["node", ...options, ...flags, "--test", ...pattern, relative(file)];
}

/** Return the npm script that is running, if it is just the runner. It has the project's own options. */
function npmScript(runner: string): string[] | undefined {
  const { npm_lifecycle_event: name, npm_lifecycle_script: line = "" } = variables;
  const isPlain =
    new RegExp(`(^|[ /])${runner}(\\.js)?( |$)`).test(line) && !/[&|;]|FIELDTAPE| -t /.test(line);
  if (!name || name === "npx" || !isPlain) return undefined;
  return name === "test" ? ["npm", "test", "--"] : ["npm", "run", name, "--"];
}

function filter(titles: string[], isTest: boolean): string[] {
  return titles.length ? ["-t", `^${escaped(titles.join(" "))}${isTest ? "$" : " "}`] : [];
}

function escaped(title: string): string {
  const code = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return title.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\p{Cc}/gu, code);
}

function relative(file: string): string {
  return path.relative(folder, file);
}
