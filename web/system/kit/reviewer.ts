import type { Page } from "playwright-core";
import { parsePosition } from "../../src/lib/format";
import type { Visitor } from "./browser";

/** The review page, as someone at it would use it. */
export class Reviewer {
  readonly page: Page;

  constructor(readonly visitor: Visitor) {
    this.page = visitor.page;
  }

  /** Opens a link, and waits for the first picture. */
  static async open(visitor: Visitor, link: string): Promise<Reviewer> {
    await visitor.page.goto(link);
    await visitor.page.waitForFunction(() => performance.getEntriesByName("first-picture").length > 0);
    return new Reviewer(visitor);
  }

  /** The clock, in seconds. */
  position = async (): Promise<number> => parsePosition(await this.text("position")) ?? Number.NaN;

  counter = async (): Promise<number> => Number((await this.text("counter")).replaceAll(",", ""));

  async text(testId: string): Promise<string> {
    return (await this.page.getByTestId(testId).textContent()) ?? "";
  }

  click(button: string | RegExp): Promise<void> {
    return this.visitor.button(button).click();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  panel(name: string): Promise<void> {
    return this.page.getByRole("tab", { name }).click();
  }

  /** The lines of a list on the page. */
  lines(list: string) {
    return this.page.getByRole("list", { name: list, exact: true }).getByRole("listitem");
  }

  /** Types a position, in hundredths of a second at the finest, into the clock of a paused transport. */
  async goTo(seconds: number): Promise<void> {
    await this.type("position", seconds.toFixed(2));
    while (Math.abs((await this.position()) - seconds) > 0.006) await this.page.waitForTimeout(30);
  }

  async playAt(speed: number): Promise<void> {
    await this.type("speed", String(speed));
    await this.visitor.button("Pause").waitFor();
  }

  async pause(): Promise<void> {
    await this.click("Pause");
    await this.visitor.button("Play").waitFor();
  }

  async select(name: string): Promise<void> {
    await this.panel("Entities");
    await this.page.getByRole("searchbox", { name: "Search entities" }).fill(name);
    await this.lines("Entities").first().click();
  }

  /** Where the picture, a timeline row or the dial is on the screen. */
  async box(selector: string) {
    const box = await this.page.locator(selector).first().boundingBox();
    if (!box) throw new Error(`${selector} is not on the screen`);
    return box;
  }

  /** The link to this moment and viewpoint, from the Share dialog. */
  async share(): Promise<string> {
    await this.click("Share");
    const link = await this.page.getByRole("textbox", { name: /^This moment/ }).inputValue();
    await this.click("Close");
    return link;
  }

  /** Types over the clock or the speed. */
  async type(readout: "position" | "speed", text: string): Promise<void> {
    await this.page.getByTestId(readout).click();
    await this.page.locator(`input.${readout}`).fill(text);
    await this.page.keyboard.press("Enter");
  }
}
