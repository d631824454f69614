import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import axe from "axe-core";
import { HtmlValidate } from "html-validate";

import { inFirefox, openDemoSite } from "./support.js";

const site = await openDemoSite();
after(() => site.close());

const NARROW = { width: 375, height: 700 };
const WIDE = { width: 1280, height: 800 };
const SHORT = { width: 640, height: 320 };
const NEEDS_PRINT_MEDIA = { skip: inFirefox && "Firefox cannot be told to show the print styles" };

// Waits until `locator` is what a reader sees at its place on the screen.
async function assertInView(locator) {
  await locator.page().waitForFunction((shown) => {
    const [{ left, top, height }] = shown.getClientRects();
    return shown.contains(document.elementFromPoint(left + 2, top + Math.min(height / 2, 8)));
  }, await locator.elementHandle());
}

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
    await page.waitForURL(/results\/.*daybook.*#result-/);

    // Back brings the query with it.
    await page.goBack();
    await page.getByText("1 passage in 1 system.").waitFor();

    // What a pattern or a page would read as syntax is only text.
    await page.getByRole("searchbox").fill("<img (*");
    await page.getByText("Nothing found.").waitFor();

    await page.getByRole("searchbox").fill("");
    await page.locator("#Systems").waitFor();
  }));

test("a hit lands on its passage, with the words marked and in view", () =>
  site.visit("index.html", { viewport: NARROW }, async (page, go) => {
    for (const [query, words] of [
      ["“passes over” flagged", ["flagged", "passes over"]],
      ["daybook ‘night’s’ fíle", ["night's", "file"]],
      ["daybook storage_substrate", ["Storage substrate"]],
      ['"SET retired = 1"', ["SET retired = 1"]],
    ]) {
      await go("index.html");
      await page.getByRole("searchbox").fill(query);
      await page.getByText(/in 1 system\./).waitFor();
      await page.locator("#Hits p a").first().click();

      const marks = page.locator(":target mark.hit");
      await assertInView(marks.first());
      assert.deepEqual(await marks.allTextContents(), words);
    }
  }));

test("only a whole name narrows a search", () =>
  site.visit("index.html?q=almanac+the", {}, async (page) => {
    await page.getByText("Only “almanac” was searched").waitFor();
    assert.deepEqual(await page.locator("#Hits h2").allTextContents(), ["Almanac"]);

    // No passage has both, though one is in a name.
    await page.getByRole("searchbox").fill("dayb flagged");
    await page.getByText("Nothing found.").waitFor();
  }));

test("a hit that is clicked while the index loads opens", () =>
  site.visit("index.html?q=the", {}, async (page) => {
    await page.getByText("in 2 systems.").waitFor();
    await page.locator("#Hits p a").first().hover();
    await page.mouse.down();

    // A system arrives that outranks it.
    await page.evaluate(() => window.aasIndex({ system: "The", url: "index.html", pages: [] }));
    await page.waitForTimeout(300);
    await page.mouse.up();
    await page.waitForURL(/mark=the#/);
  }));

test("the front page sorts and filters", () =>
  site.visit("index.html", {}, async (page) => {
    const listed = () => page.locator(".systems > li:visible h3 a").allTextContents();
    await page.getByLabel("Order").selectOption("name");
    assert.deepEqual(await listed(), ["Almanac", "Daybook"]);

    await page.locator("[name=tier]").selectOption("doc-grounded");
    await page.reload();
    await page.getByText("0 of 2 systems, by name").waitFor();

    await page.locator("[name=tier]").selectOption("code-grounded");
    await page.locator("[name=source]").selectOption("at hand");
    assert.equal((await listed()).length, 2);
    await page.locator("[name=audit]").selectOption("contested");
    assert.deepEqual(await listed(), ["Daybook"]);
    await page.getByLabel("Since").fill("2999-01-01");
    assert.deepEqual(await listed(), []);
  }));

test("an address that is pasted into an open tab is followed, and the page's own links keep it", () =>
  site.visit("compare.html", {}, async (page, go) => {
    const shows = (name) => page.locator("#All tbody tr:visible", { hasText: name }).waitFor();
    await go("compare.html#name=alma");
    await page.getByText("1 of 2 shown, with “alma” in the name").waitFor();

    await go("compare.html?where=storage_substrate%3Dsqlite");
    await page.getByRole("link", { name: "Legend" }).click();
    await page.reload();
    await shows("Daybook");
    assert.deepEqual(await shownSystems(page), ["Daybook"]);

    await go("index.html");
    // Nobody pastes into a tab that is still settling.
    await page.evaluate(() => new Promise((settled) => window.requestIdleCallback(() => settled(), { timeout: 2000 })));
    await go("index.html#q=flagged");
    await page.getByText("in 1 system.").waitFor();
    await page.getByRole("link", { name: "Skip to the content" }).press("Enter");
    assert.match(page.url(), /\?q=flagged#Main$/);
  }));

test("Back returns to the place in the table, and among the hits", () =>
  site.visit("compare.html", { viewport: NARROW }, async (page, go) => {
    const leaveAndReturn = async (link) => {
      await link.click();
      await page.waitForURL(/(reviews|results)\//);
      // The call has to return before its page is gone.
      await page.evaluate(() => void window.setTimeout(() => window.history.back(), 100));
      await page.waitForURL(/(compare|index)\.html/);
      await assertInView(link);
    };
    await leaveAndReturn(page.locator("#All td a").last());

    await go("index.html?q=the");
    await page.getByText("in 2 systems.").waitFor();
    await page.locator("#Hits summary").last().click();
    await leaveAndReturn(page.locator("#Hits details p a").last());
  }));

test("the table is one stop of the Tab key, and ticks can be cleared", () =>
  site.visit("compare.html", {}, async (page) => {
    assert.equal(await page.locator("#All table :is(a, button, input):not([tabindex='-1'])").count(), 1);
    await page.getByRole("button", { name: "System" }).focus();
    for (const key of ["ArrowDown", "ArrowLeft", "Space", "ArrowDown", "Space", "End"]) await page.keyboard.press(key);
    assert.match(await page.locator(":focus").getAttribute("href"), /daybook.html#Axis-faithfulness_tested/);
    assert.equal(await page.getByRole("button", { name: "Untick" }).count(), 3);

    await page.getByRole("button", { name: "Untick all" }).click();
    assert.equal(await page.locator("#All :checked").count(), 0);
  }));

test("a link to a citation opens it, at a cited line, and the panel gives way to the keyboard", () =>
  site.visit("reviews/daybook.html", { viewport: SHORT }, async (page, go) => {
    const id = await page.locator("button.cite").last().getAttribute("id");
    await go("index.html");
    await go(`reviews/daybook.html#${id}`);
    await assertInView(page.locator(".panel:visible .line.cited").first());

    for (let count = 0; count < 3; count += 1) await page.keyboard.press("Tab");
    assert.equal(await page.locator(".panel:visible").count(), 0);

    await go("reviews/daybook.html#Citation-000000000000");
    await assertInView(page.getByText("no longer has"));
  }));

test("a passage that was judged wrong opens to the objection, with scripts off", () =>
  site.visit("reviews/daybook.html", { javaScriptEnabled: false, viewport: NARROW }, async (page) => {
    await page.getByRole("link", { name: "Objection" }).click();
    await page.locator("[data-verdict=wrong]:target").getByRole("button", { name: "Judged wrong" }).press("Enter");
    assert.match(await page.locator(".panel:visible").textContent(), /stays on disk wrong\.\s+A <test> says so[^]*SET retired/);
  }));

test("an open panel is printed after its passage, and over nothing", NEEDS_PRINT_MEDIA, () =>
  site.visit("reviews/daybook.html", {}, async (page) => {
    await page.locator("button.cite").first().click();
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.locator(".panel:visible").count(), 0);

    await page.evaluate(() => window.dispatchEvent(new Event("beforeprint")));
    const passage = await page.locator("article p").first().boundingBox();
    const printed = await page.locator(".panel.located:visible").boundingBox();
    const next = await page.locator("figure").first().boundingBox();
    assert.ok(passage.y + passage.height <= printed.y && printed.y + printed.height <= next.y);
    assert.ok(await page.locator(".printed").getByText("A <test> says so.").isVisible());

    await page.evaluate(() => window.dispatchEvent(new Event("afterprint")));
    assert.equal(await page.locator(".printed").count(), 0);
  }));

test("the comparison filters, sorts, and keeps both in its address", () =>
  site.visit("compare.html", {}, async (page) => {
    await page.getByLabel("Filter by").selectOption("storage_substrate");
    await page.getByRole("button", { name: "sqlite" }).click();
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
  site.visit("compare.html", { viewport: NARROW }, async (page) => {
    await page.getByLabel("Pick Almanac").check();
    await page.getByLabel("Pick Daybook").check();
    await page.getByRole("button", { name: "Side by side" }).click();

    const storage = page.locator("#Picked tr", { hasText: "Storage substrate" });
    assert.deepEqual(await storage.locator("p").allTextContents(), ["differs", "One text file.", "One table."]);

    const remark = (axis) => page.locator("#Picked th", { hasText: axis }).locator("p").textContent();
    assert.equal(await remark("Read-back signal"), "not assessed for all");
    assert.equal(await remark("Learning scope"), "differs in basis");
    await assertAccessible(page);

    const second = await storage.locator("td").last().boundingBox();
    assert.ok(second.x + second.width <= NARROW.width);

    await storage.getByRole("link", { name: "sqlite" }).click();
    await page.locator(":target + dd").getByRole("link", { name: "OBJ-1" }).click();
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
    const gap = Math.max(opened.y - (button.y + button.height), button.y - (opened.y + opened.height));
    assert.ok(gap >= 0 && gap < 20, `the gap is ${gap}`);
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

test("in print the whole comparison fits across a page, and says what it leaves out", NEEDS_PRINT_MEDIA, () =>
  site.visit("compare.html?name=day", { viewport: { width: 980, height: 700 } }, async (page) => {
    await page.emulateMedia({ media: "print" });
    const table = await page.locator("#All table").boundingBox();
    assert.ok(table.width <= 980, `it is ${table.width} wide`);
    assert.equal(await page.locator("#Controls").isVisible(), false);
    assert.ok(await page.getByText("1 of 2 shown, with “day” in the name").isVisible());
  }));

test("every page is valid HTML", async () => {
  const validator = new HtmlValidate({ root: true, extends: ["html-validate:standard"] });
  for (const name of site.pages) {
    const report = await validator.validateString(fs.readFileSync(path.join(site.folder, name), "utf8"));
    const messages = report.results.flatMap((result) => result.messages);
    assert.deepEqual(messages.map(({ line, message }) => `${name}:${line}: ${message}`), []);
  }
});
