/** Note the folders that code makes, since what commands write there is recorded. */

import { existsSync } from "node:fs";
import path from "node:path";
import { types } from "node:util";
import { madeFolders } from "../engine.js";
import { wrap } from "./http/wrap.js";

const MOST = 1000;

export function hookFolders(): void {
  // The sync, callback and promise forms all end in this binding, however they were imported.
  const binding = (process as unknown as { binding(name: string): object }).binding("fs");
  wrap<unknown, unknown[]>(binding, "mkdir", (real, words) => {
    if (typeof words[0] !== "string") return real(...words);
    const folder = path.resolve(words[0]);
    for (let parent = path.dirname(folder); !exists(parent); parent = path.dirname(parent))
      note("parent", parent);
    note("mkdir", folder);
    return real(...words);
  });
  wrap<unknown, unknown[]>(binding, "mkdtemp", (real, words) => {
    const noted = (folder: unknown) => {
      if (typeof folder === "string") note("mkdtemp", path.resolve(folder));
      return folder;
    };
    const request = words[2] as { oncomplete?: unknown } | undefined;
    if (request?.oncomplete)
      wrap(request, "oncomplete", (done, [error, folder]) => done(error, noted(folder)));
    const result = real(...words);
    return types.isPromise(result) ? result.then(noted) : noted(result);
  });
}

const isThere = existsSync; // Taken now, since tests mock it.
const exists = (folder: string) => folder === path.dirname(folder) || isThere(folder);

function note(how: "mkdir" | "mkdtemp" | "parent", folder: string): void {
  if (madeFolders.length > MOST) madeFolders.splice(MOST / 4, MOST / 2);
  madeFolders.push([how, folder]);
}
