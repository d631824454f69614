import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import axe from "axe-core";
import { HtmlValidate } from "html-validate";

import { openDemoSite } from "./support.js";

const site = await openDemoSite();
after(() => site.close());

const NARROW = { width: 375, height: 700 };
const WIDE = { width: 1280, height: 800 };

const shownSystems = (page) => page.locator("#All tbody tr:visible th a").allTextContents();

async function assertAccessible(page) {
  await page.evaluate(axe.source);

  // axe would load the styles again itself, which the page's policy forbids.
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const described = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  assert.deepEqual(described, [], page.url());
}

test("search shows hits in context, and leads to them", () =>
  site.visit("index.html", {}, async (page) => {
    // Only a record of Daybook's result has these words.
    await page.getByRole("searchbox").fill('"passes OVER" rows');
    await page.getByText("1 passage in 1 system.").waitFor();
    assert.deepEqual(await page.locator("#Hits mark").allTextContents(), ["rows", "passes over"]);
    await assertAccessible(page);

    await page.getByRole("link", { name: "Analysis › RTE-3" }).click();
    await page.waitForURL(/results\/.*daybook.*#RTE-3$/);

    // Back brings the query with it.
    await page.goBack();
    await page.getByText("1 passage in 1 system.").waitFor();

    // What a pattern or a page would read as syntax is only text.
    await page.getByRole("searchbox").fill("<img (*");
    await page.getByText("Nothing found.").waitFor();

    await page.getByRole("searchbox").fill("");
    await page.locator("#Systems").waitFor();
  }));

test("the comparison filters, sorts, and keeps both in its address", () =>
  site.visit("compare.html", {}, async (page) => {
    await page.getByLabel("Has the value").selectOption("storage_substrate=sqlite");
    await page.getByRole("button", { name: "Add filter" }).click();
    assert.deepEqual(await shownSystems(page), ["Daybook"]);

    await page.reload();
    assert.deepEqual(await shownSystems(page), ["Daybook"]);
    await page.getByRole("button", { name: "Remove the filter" }).click();

    await page.getByLabel("Name").fill("alma");
    assert.deepEqual(await shownSystems(page), ["Almanac"]);
    await page.getByLabel("Name").fill("");

    // Daybook pulls, and Almanac pushes.
    const direction = page.getByRole("button", { name: "Read-back direction" });
    await direction.click();
    assert.deepEqual(await shownSystems(page), ["Daybook", "Almanac"]);
    await direction.click();
    assert.deepEqual(await shownSystems(page), ["Almanac", "Daybook"]);
  }));

test("picked systems stand side by side, and a cell leads to its records", () =>
  site.visit("compare.html", {}, async (page) => {
    await page.getByLabel("Pick Almanac").check();
    await page.getByLabel("Pick Daybook").check();
    await page.getByRole("button", { name: "Side by side" }).click();

    const storage = page.locator("#Picked tr", { hasText: "Storage substrate" });
    assert.deepEqual(await storage.locator("p").allTextContents(), ["differs", "One text file.", "One table."]);
    await assertAccessible(page);

    await storage.getByRole("link", { name: "sqlite" }).click();
    await page.locator(":target").getByRole("link", { name: "OBJ-1" }).click();
    await page.waitForURL(/#OBJ-1$/);
    assert.match(await page.locator("li:has(> :target)").textContent(), /the table of facts/);
  }));

test("citations open by keyboard, with scripts off", () =>
  site.visit("reviews/daybook.html", { javaScriptEnabled: false }, async (page) => {
    // A quote opens to its lines, with only the quoted words marked.
    const quote = page.locator("figure", { hasText: "UPDATE facts" });
    assert.equal(await quote.locator("mark").isVisible(), false);
    await quote.locator("summary").press("Enter");
    assert.equal(await quote.locator("mark:visible").textContent(), "UPDATE facts SET retired = 1 WHERE topic = ?");
    assert.match(await quote.locator(".line.cited").textContent(), /^15 +db\.execute/);

    // An anchor opens next to its sentence, and Escape closes it.
    const anchor = page.getByRole("button", { name: "daybook/assistant.py:14-15" });
    await anchor.press("Enter");
    const panel = page.locator(".panel:visible");
    assert.match(await panel.textContent(), /14 +if verb == "LOOKUP"/);

    const button = await anchor.boundingBox();
    const opened = await panel.boundingBox();
    assert.ok(Math.abs(opened.y - (button.y + button.height)) < 20);
    await page.keyboard.press("Escape");
    assert.equal(await panel.count(), 0);

    // A record in the review leads to its declaration, and an anchor in a table opens there.
    await page.locator("article").getByRole("link", { name: "ABS-1" }).press("Enter");
    await page.waitForURL(/#ABS-1$/);
    await page.locator("td").getByRole("button", { name: "README.md:3-7" }).press("Enter");
    assert.match(await panel.textContent(), /gone for good/);
  }));

for (const [colorScheme, viewport] of [
  ["light", WIDE],
  ["dark", NARROW],
]) {
  test(`every page is accessible and fits ${viewport.width} pixels, in ${colorScheme}`, () =>
    site.visit("index.html", { colorScheme, viewport }, async (page, go) => {
      assert.equal(site.pages.length, 7);
      for (const name of site.pages) {
        await go(name);
        await page.evaluate(() => {
          for (const details of document.querySelectorAll("details")) details.open = true;
          document.querySelector("button.cite")?.click();
        });

        await assertAccessible(page);
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= viewport.width, name);
      }
    }));
}

test("in print the whole comparison fits across a page", () =>
  site.visit("compare.html", { viewport: { width: 980, height: 700 } }, async (page) => {
    await page.emulateMedia({ media: "print" });
    const table = await page.locator("#All table").boundingBox();
    assert.ok(table.width <= 980, `it is ${table.width} wide`);
    assert.equal(await page.locator("#Controls").isVisible(), false);
  }));

test("every page is valid HTML", async () => {
  const validator = new HtmlValidate({ root: true, extends: ["html-validate:standard"] });
  for (const name of site.pages) {
    const report = await validator.validateString(fs.readFileSync(path.join(site.folder, name), "utf8"));
    const messages = report.results.flatMap((result) => result.messages);
    assert.deepEqual(messages.map(({ line, message }) => `${name}:${line}: ${message}`), []);
  }
});
