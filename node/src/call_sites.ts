/** Find the code that made a call. */

import path from "node:path";
import { fileURLToPath } from "node:url";

const PLACE = /^\s+at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/;
const TOOLING = /\/node_modules\/(esbuild|tsx|ts-node|vite|rollup|rolldown|@swc|@babel|jest-haste-map)\//;
const DEPTH = 50;

export interface Site {
  file: string;
  line: string;
}

/** Return the callers outside Node and this package, the innermost first. */
export function callers(): Site[] {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = DEPTH;
  const stack = String(new Error().stack); // As text, since the runners apply their source maps to that.
  Error.stackTraceLimit = limit;
  return stack.split("\n").flatMap((frame) => {
    const [, place, line] = PLACE.exec(frame) ?? [];
    if (!place || !line) return [];
    const file = place.startsWith("file:") ? fileURLToPath(place) : place;
    return file.startsWith(__dirname + path.sep) ? [] : [{ file, line }];
  });
}

/** Whether a site is in the user's own code. */
export function isUsers(site: Site): boolean {
  return !site.file.includes("/node_modules/");
}

/** Whether a call comes straight from a compiler or a bundler, which a runner may start in any test. */
export function isTooling(sites: Site[]): boolean {
  return TOOLING.test(sites[0]?.file ?? "");
}
