import { readFileSync } from "node:fs";
import type { Browser } from "playwright-core";
import { installEar, listen, locate, readWav } from "../kit/ear";
import { report } from "../kit/programs";
import { Reviewer } from "../kit/reviewer";
import { serving } from "./serving";

/** How far, in ms, the sound is from the picture in each of the first long calls. The WAV file is the archive's mix. */
export function sound(browser: Browser, repeats: number, [archive = "", wav = ""]: string[]) {
  const reference = readWav(readFileSync(wav));
  return serving(browser, archive, async (visitor, linkTo) => {
    const { clips } = await report<{ clips: { start_s: number; duration_s: number }[] }>("clips", archive);
    await installEar(visitor.page);
    const reviewer = await Reviewer.open(visitor, linkTo(0));
    const apart: number[] = [];
    for (const { start_s } of clips
      .filter((clip) => clip.duration_s > 2 && clip.start_s > 2)
      .slice(0, repeats)) {
      await reviewer.goTo(Math.floor(start_s - 1));
      await reviewer.click("Play");
      while ((await reviewer.position()) < start_s + 0.3) await visitor.page.waitForTimeout(100);
      const heard = await listen(visitor.page);
      await reviewer.pause();
      const { likeness, lead } = locate(heard, reference);
      // Sound that is missing or wrong counts as a second out.
      apart.push(likeness > 0.6 ? Math.abs(lead) * 1000 : 1000);
    }
    return { apart };
  });
}
