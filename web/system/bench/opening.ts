import type { Browser } from "playwright-core";
import { report } from "../kit/programs";
import { Reviewer } from "../kit/reviewer";
import { serving } from "./serving";

/**
 * For a short recording and a long one, in turn: the ms from following a link into its middle to the
 * first picture, with a new server and an empty cache; and the page's MiB after a tour of all of it.
 */
export async function opening(browser: Browser, repeats: number, [short = "", long = ""]: string[]) {
  const result: Record<string, number[]> = {};
  for (let i = 0; i < repeats; i++) {
    for (const [name, file] of Object.entries({ short, long })) {
      const { ms, mib } = await tour(browser, file);
      result[`${name}_ms`] = [...(result[`${name}_ms`] ?? []), ms];
      result[`${name}_mib`] = [...(result[`${name}_mib`] ?? []), mib];
    }
  }
  return result;
}

async function tour(browser: Browser, file: string) {
  const { duration_s } = await report<{ duration_s: number }>("info", file);
  return serving(browser, file, async (visitor, linkTo) => {
    const { page } = visitor;
    const reviewer = await Reviewer.open(visitor, linkTo(duration_s / 2));
    const ms = await page.evaluate(
      () => performance.getEntriesByName("first-picture")[0]?.startTime ?? Number.NaN,
    );
    await reviewer.goTo(0);
    await reviewer.playAt(Math.min(Math.ceil(duration_s / 5), 1000));
    await visitor.button("Play").waitFor();
    await reviewer.goTo(Math.floor(duration_s / 2));
    await page.waitForTimeout(1000);
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("HeapProfiler.collectGarbage");
    const heap = await devtools.send("Runtime.getHeapUsage");
    return { ms, mib: (heap.usedSize + heap.embedderHeapUsedSize + heap.backingStorageSize) / 2 ** 20 };
  });
}
