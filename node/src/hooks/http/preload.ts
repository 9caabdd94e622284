/** What `capture calls` and `replay run` load into a Node program, which needs no package for it. */

import { ChildProcess } from "node:child_process";
import { route } from "./connections.js";
import { type Claim, reportOn } from "./exchange.js";
import { watchCrypto, watchMath } from "./made.js";
import type { Judge } from "./sockets.js";
import { wrap } from "./wrap.js";

type Options = { args?: string[]; envPairs?: string[] };

/** Send this process's HTTP to the tape at `address`. `flag` is the option that loads this. */
export function preload(address: string, flag: string, proxy: string): void {
  // A client that saw the tape's proxy would tunnel through it for nothing. Only children need it.
  const hidden = Object.keys(process.env).filter((name) => proxy && process.env[name] === proxy);
  for (const name of hidden) delete process.env[name];
  const claim: Claim = {
    address: (_, isOwnServer) => (isOwnServer ? undefined : address),
    error: (message) => Object.assign(new Error(message), { name: "Miss" }),
  };
  const judge: Judge = async (connection) => {
    const report = await reportOn(connection, address);
    return report ? claim.error(report) : undefined;
  };
  route({ claim: () => claim, judge: () => judge });
  watchCrypto();
  watchMath(Math);
  const binding = (process as unknown as { binding(name: string): object }).binding("spawn_sync");
  for (const owner of [ChildProcess.prototype, binding]) {
    wrap<unknown, [Options]>(owner, "spawn", (real, [options]) => {
      const has = (name: string) => options.envPairs?.some((pair) => pair.startsWith(`${name}=`));
      options.envPairs?.push(...hidden.filter((name) => !has(name)).map((name) => `${name}=${proxy}`));
      return real(keepFlag(options, flag));
    });
  }
}

/** A child may be given variables of its own, and a script of package.json may set NODE_OPTIONS anew. */
function keepFlag(options: Options, flag: string): Options {
  const { args, envPairs } = options;
  const name = "NODE_OPTIONS=";
  const own = envPairs?.find((pair) => pair.startsWith(name));
  if (envPairs && !own?.includes(flag)) {
    const value = own ? `${flag} ${own.slice(name.length)}` : flag;
    options.envPairs = [...envPairs.filter((pair) => pair !== own), name + value];
  }
  if (args?.[1] === "-c" && args[2] && /(^|\/)(ba|da|z)?sh$/.test(args[0] ?? "")) {
    // Quoted text is matched first, so that it stays as it is.
    const line = args[2].replace(/'[^']*'|"[^"]*"|(?<![^\s;&|(])NODE_OPTIONS=/g, (found) =>
      found === name ? `${name}'${flag} '` : found,
    );
    options.args = args.with(2, line);
  }
  return options;
}
