/** Send each request to its tape, and refuse the traffic that no tape can serve. */

import { AsyncResource } from "node:async_hooks";
import { callers, isUsers } from "../call_sites.js";
import { ask, clockOffsets } from "../engine.js";
import { FieldtapeError } from "../errors.js";
import { checkUntaped, currentTape, isTaped, miss, variables } from "../tapes.js";
import { route } from "./http/connections.js";
import type { Claim } from "./http/exchange.js";
import type { Judge, Unserved } from "./http/sockets.js";

export function hookNetwork(): void {
  route({ claim, judge });
}

function claim(): Claim | undefined {
  if (!isTaped()) return undefined;
  const site = callers().find(isUsers);
  return {
    site: site && `${site.file}:${site.line}`,
    address: AsyncResource.bind((origin: string) => {
      const tape = currentTape(`a request to ${origin}`);
      if (!tape) return checkUntaped({ server: new URL(origin).host });
      // Each time, since a test may have just set the variable that holds this request's secret.
      return ask("http", { tape: tape.id, env: variables() }).socket;
    }),
    error: (message) => new FieldtapeError(message, "Miss"),
    onAnswer: () => clockOffsets.clear(),
  };
}

function judge(): Judge | undefined {
  if (!isTaped()) return undefined;
  return AsyncResource.bind(({ what, server, name }: Unserved) => {
    try {
      const tape = currentTape(`a connection to ${server}`);
      if (!tape) return checkUntaped({ server });
      if (ask("passes", { tape: tape.id, server }).live) return undefined;
      const fix = `To let it through: { passthrough: ["${name}"] }`;
      return miss(tape, `A tape cannot serve ${what}, so nothing was sent.\n\n  ${server}\n\n${fix}`);
    } catch (error) {
      return error as Error;
    }
  });
}
