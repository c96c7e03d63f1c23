import { basename } from "node:path";
import type { Browser } from "playwright-core";
import { PROJECTOR, Visitor } from "../kit/browser";
import { Server } from "../kit/programs";

/** Gives a measurement a new server of a file, a new page, and the link to a moment. Any fault fails it. */
export async function serving<T>(
  browser: Browser,
  file: string,
  measure: (visitor: Visitor, linkTo: (position: number) => string, server: Server) => Promise<T>,
): Promise<T> {
  const server = await Server.start("serve", file);
  const visitor = await Visitor.arrive(browser, server.origin, PROJECTOR);
  try {
    const result = await measure(
      visitor,
      (at) => `${server.origin}/#/review/${basename(file)}?t=${at}`,
      server,
    );
    if (visitor.faults.length > 0) throw new Error(visitor.faults.join("\n"));
    return result;
  } finally {
    await visitor.leave();
    await server.stop();
  }
}
