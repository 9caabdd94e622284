import Module from "node:module";
import path from "node:path";

/** Load a file of this folder outside the runner's sandbox, where its mocks and fake timers do not reach. */
export function loadOnce<Exports>(name: string): Exports {
  return (Module as unknown as { _load(file: string): Exports })._load(path.join(__dirname, name));
}
