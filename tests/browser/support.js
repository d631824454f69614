// The demo's site in a real browser, opened from `file://`.
//
// AAS names the binary, and CHROMIUM the browser if it is not on PATH. With FIREFOX, the path of
// a Firefox, the tests run in that.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

const QUIET_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);

  const found = process.env.CHROMIUM ?? onPath;
  assert.ok(found, "install Chromium, or set CHROMIUM to its path");
  return found;
}

export const inFirefox = Boolean(process.env.FIREFOX);

// Firefox is driven over WebDriver BiDi. Playwright 1.66 sends it a command that Firefox 153 lacks.
function launch() {
  if (!inFirefox) return chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS });

  // As in Chromium here, Back loads a page afresh, which is the harder case.
  const firefoxUserPrefs = { "browser.sessionhistory.max_total_viewers": 0 };
  return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX, firefoxUserPrefs });
}

// Leaving a page cancels what it was still loading, such as its icon.
function wasCutShort(request) {
  const url = new URL(request.url());
  return /ABORTED/.test(request.failure().errorText) && url.protocol === "file:" && fs.existsSync(url);
}

export async function openDemoSite() {
  const aas = process.env.AAS ?? fileURLToPath(new URL("../../target/debug/aas", import.meta.url));
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "aas-browser-"));
  const demo = JSON.parse(execFileSync(aas, ["demo", path.join(scratch, "demo"), "--json"], { encoding: "utf8" }));

  // A second reader objects to one passage of Daybook's review.
  const run = (args, input) => execFileSync(aas, ["-C", demo.root, ...args], { encoding: "utf8", input, stdio: "pipe" });
  const { passages } = JSON.parse(run(["evidence", "daybook.md", "--json"]));
  const words = "The fact stays on disk";
  const passage = passages.find(({ text }) => text.startsWith(words)).id;
  const objection = { passage, verdict: "wrong", words, reason: "A <test> says so.", at: ["daybook/facts.py:15"] };
  run(["audit", "record", "daybook.md", "--by=tester", "--finish", "-"], JSON.stringify([objection]));
  run(["site"]);

  // The site is moved, as it is when somebody is sent a copy.
  const folder = path.join(scratch, "some where", "else");
  fs.cpSync(demo.site, folder, { recursive: true });
  const root = `${pathToFileURL(folder)}/`;
  const browser = await launch();

  return {
    folder,
    pages: fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".html")),

    // Runs `use` on a page, and fails on any error in its console or any request beyond the site.
    async visit(name, options, use) {
      const context = await browser.newContext({ offline: true, ...options });
      const page = await context.newPage();
      page.setDefaultTimeout(15_000);
      const faults = [];
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("requestfailed", (request) => wasCutShort(request) || faults.push(`could not load ${request.url()}`));
      page.on("request", (request) => request.url().startsWith(root) || faults.push(`asked for ${request.url()}`));

      try {
        await page.goto(root + name);
        await use(page, (other) => page.goto(root + other));
        assert.deepEqual(faults, []);
      } finally {
        await context.close();
      }
    },

    async close() {
      await browser.close();
      fs.rmSync(scratch, { recursive: true });
    },
  };
}
