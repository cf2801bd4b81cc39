// The People browser in real Chromium, on the demo: node browser.js LINK WIDTH FOLDER
// FOLDER holds mail.mbox. With KITH_SHOTS set to a folder, each view is saved there as a picture.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";

const [link, width, folder] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath:
    process.env.KITH_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const context = await browser.newContext({
  viewport: { width: Number(width), height: 800 },
  locale: "en-GB",
  timezoneId: "UTC",
  permissions: ["clipboard-read", "clipboard-write"],
});
const page = await context.newPage();
const [origin, faults] = [new URL(link).origin, []];
page.setDefaultTimeout(60_000);
page.on("pageerror", (error) => faults.push(error.stack));
page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));

const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
const sees = (text, within = page) => within.getByText(text).first().waitFor();
const dialog = () => page.getByRole("dialog");
const card = (text) => page.locator("article", { hasText: text }).first();
const settled = () =>
  page.waitForFunction(() => document.querySelector("h1") && !document.querySelector(".waiting"));
const names = () => page.locator(".entry bdi").allTextContents();

/** Checks the view as it stands, in both colour schemes. */
async function inspect(name) {
  await settled();
  await page.evaluate(`window.axe ?? (() => { ${axe.source} })()`);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const only = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
    const { violations } = await page.evaluate((only) => window.axe.run(only), only);
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    faults.push(...serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} in ${nodes[0].html}`));
    if (process.env.KITH_SHOTS)
      await page.screenshot({ path: `${process.env.KITH_SHOTS}/${width}-${colorScheme}-${name}.png` });
  }
  assert(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    `${name} is too wide`,
  );
}

async function open(name, tab) {
  await follow("People");
  await page.locator(".entry", { has: page.getByText(name, { exact: true }) }).click();
  await page.getByRole("heading", { level: 1, name }).waitFor();
  if (tab) await follow(tab);
}

/** Calls the API as the page does. */
const call = (path, body, headers) =>
  page.evaluate(
    async ([path, body, headers]) => {
      const reply = await fetch(`/v1${path}`, {
        method: "POST",
        body: JSON.stringify(body),
        headers: headers ?? { "Kith-Csrf": localStorage.csrf, "Idempotency-Key": String(Math.random()) },
      });
      return { status: reply.status, ...(await reply.json()) };
    },
    [path, body, headers],
  );

const steps = {
  async "sign in once"() {
    await page.goto(link);
    await sees("Ines Achterberg");
    const [cookie] = await context.cookies();
    assert(cookie.httpOnly && cookie.sameSite === "Strict" && !page.url().includes("link="));
    assert.equal((await call("/people", { display_name: "Forged" }, { "Idempotency-Key": "1" })).status, 401);
    const second = await (await browser.newContext()).newPage();
    await second.goto(link);
    await sees("That link has been used", second);
    await second.close();
  },
  async browse() {
    await inspect("people");
    await page.getByLabel("Search").pressSequentially("tomas");
    await page.locator(".entry", { hasText: "Ines" }).waitFor({ state: "detached" });
    await settled();
    assert.deepEqual((await names()).sort(), ["Tomás", "Tomás Okoye"]);
    await page.getByLabel("Search").fill("");
    await open("Ines Achterberg");
    await sees("is your sister");
    await press("Pin");
    await page.getByRole("button", { name: "Unpin" }).waitFor();
    await inspect("person");
    await press("Prepare for a conversation");
    await press("Copy the brief");
    await sees("Copied");
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /hazelnuts/);
    await inspect("brief");
    await page.keyboard.press("Escape");
    for (const [tab, text] of [
      ["Relationships", "Fernhill"],
      ["History", "repaint the boat"],
      ["Open threads", "old photos"],
      ["Facts", "17 April"],
    ]) {
      await follow(tab);
      await sees(text);
      await inspect(tab.toLowerCase().replace(" ", "-"));
    }
  },
  async evidence() {
    await press("Source", card("sea swimming"));
    assert.equal(await dialog().locator("mark").textContent(), "She loves sea swimming");
    await inspect("source");
    await press("Close");
  },
  async "correct, with a concurrent edit"() {
    await press("Correct", card("hazelnuts"));
    await page.getByLabel("What is true").fill("Ines is allergic to walnuts");
    const { items } = await call("/context?ceiling=restricted", { text: "Ines" });
    const { id, revision } = items.find((item) => item.text.includes("hazelnuts"));
    await call(`/assertions/${id}/corrections`, {
      expected_revision: revision,
      operation: "correct",
      replacement: { statement: "Ines avoids pecans" },
    });
    await press("Save");
    await sees("Ines avoids pecans", page.getByRole("alert"));
    assert.equal(await page.getByLabel("What is true").inputValue(), "Ines is allergic to walnuts");
    await inspect("conflict");
    await press("Save");
    await page.getByLabel("What is true").waitFor({ state: "detached" });
    await card("walnuts").getByText("More").click();
    await press("Correct", card("sea swimming"));
    await page.getByLabel("What is true").fill("A draft");
    await press("Reject", card("walnuts"));
    await card("walnuts").waitFor({ state: "detached" });
    await settled();
    assert.equal(await page.getByLabel("What is true").inputValue(), "A draft");
    await page.getByLabel("Show ended and rejected").click();
    await sees("Rejected", card("walnuts"));
    assert.equal(await page.evaluate(() => document.activeElement.id), "all");
  },
  async "time travel"() {
    await follow("Relationships");
    await page.getByLabel("As of").fill("2024-07-15");
    await sees("Showing what was true on 15 Jul 2024");
    await page.reload();
    await press("2 revisions", card("Fernhill"));
    await inspect("revisions");
    await follow("See everything as it was known then");
    await sees("Harbour Analytics", page.locator("article"));
    assert.equal(await page.getByRole("button", { name: "Correct" }).count(), 0);
    await inspect("past");
    await page.getByLabel("As known on").fill("2020-01-01");
    await sees("was not yet known");
    await follow("Back to now");
    await follow("Audit");
    await page.getByLabel("From").fill("100");
    await page.keyboard.press("Enter");
    await sees("walnuts", page.locator("ins"));
    await press("Verify the chain");
    await sees("Verified");
    await inspect("audit");
  },
  async "merge, split and undo"() {
    await follow("Needs review");
    await inspect("review");
    await press("Merge", card("the same person as"));
    await press("Merge", dialog());
    await page.getByRole("heading", { level: 1, name: "Tomás Okoye" }).waitFor();
    await open("Wen Lindqvist");
    await press("Split");
    await page.getByLabel("The other person's name").fill("Wen Zhao");
    await page.getByLabel("calls before noon").check();
    await inspect("split");
    await press("Preview");
    await press("Split", dialog());
    await dialog().waitFor({ state: "detached" });
    await open("Wen Zhao", "Facts");
    await sees("calls before noon");
    await follow("Needs review");
    await press("Undo", card("Split"));
    await press("Undo", dialog());
    await dialog().waitFor({ state: "detached" });
    await open("Wen Lindqvist", "Facts");
    await sees("calls before noon");
  },
  async "markup and direction marks stay text"() {
    const name = "<img src=x onerror=alert(1)>Ab\u202Ecd";
    await follow("People");
    await press("Add a person");
    await dialog().getByLabel("Name").fill(name);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { level: 1, name: name.replace("\u202E", "[U+202E]") }).waitFor();
    await press("Add a note");
    await page.getByLabel("Note", { exact: true }).fill("é<script>alert(1)</script>");
    await press("Save");
    await dialog().waitFor({ state: "detached" });
    await follow("Facts");
    await press("Source");
    assert.equal(await dialog().locator("mark").textContent(), "é<script>alert(1)</script>");
    assert.equal(await page.locator("main img, body script").count(), 0);
    await press("Close");
  },
  async forget() {
    await open("Priya Raman");
    await press("Forget");
    await sees("Original messages stay");
    await inspect("forget");
    await press("Forget for good");
    await sees("It is hidden everywhere already");
    console.log("Cleanup is wanted");
    await sees("Save the signed receipt");
    await inspect("receipt");
    await press("Close");
    assert(!(await names()).includes("Priya Raman") && (await names()).includes("Wen Lindqvist"));
  },
  async "import, cancel and resume"() {
    await follow("Imports");
    await page.getByLabel("File").setInputFiles(`${folder}/mail.mbox`);
    await page.getByLabel("Your own addresses").fill("robin@example.org");
    await press("Upload and preview");
    await sees("60 to import");
    await inspect("imports");
    await press("Start the import");
    await press("Cancel");
    await press("Resume");
    await sees("Waiting to start");
    console.log("A worker is wanted");
    await sees("60 imported");
  },
  async "a failed page keeps what was loaded"() {
    await follow("People");
    await page.route(/cursor=/, (route) => route.abort(), { times: 1 });
    await press("Show more");
    await sees("Kith cannot be reached");
    assert.equal((await names()).length, 50);
    await press("Try again");
    await page.locator(".entry").nth(60).waitFor();
  },
  async "a source that is gone, and people switched off"() {
    await open("Ines Achterberg", "Facts");
    const button = card("sea swimming").getByRole("button", { name: "Source" });
    await button.waitFor();
    const { items } = await call("/context?ceiling=restricted", { text: "Ines" });
    const target = {
      kind: "source",
      id: items.find((item) => item.text.includes("swimming")).evidence[0].source_id,
    };
    await call("/erasures", {
      phase: "apply",
      operation_id: (await call("/erasures", { phase: "preview", target })).id,
    });
    await button.click();
    await sees("Source unavailable");
    await press("Close");
    await page.route(
      /\/v1\/mentions/,
      (route) => route.fulfill({ status: 404, json: { error: { code: "people_disabled", message: "" } } }),
      { times: 1 },
    );
    await follow("Needs review");
    await sees("People is switched off");
    await press("Try again");
    await sees("Past decisions");
  },
  async "memory settings"() {
    await follow("Memory");
    await press("Add the rule");
    await sees("Never remember preferences");
    await inspect("memory");
    await press("Approve");
    await sees("Promoted", card("Keeps the spare key"));
    await press("Delete the rule");
    await sees("Kith may remember anything");
  },
  async "sign out, and a token that may do little"() {
    await press("Sign out");
    await page.getByLabel("Token").fill(process.env.KITH_AUDITOR);
    await inspect("sign-in");
    await press("Sign in");
    await sees("This token is not allowed here");
  },
};

try {
  for (const [name, step] of Object.entries(steps)) {
    await step().catch(async (cause) => {
      throw new Error(`${name}: ${faults.join("\n")}\n${await page.locator("body").innerText()}`, { cause });
    });
  }
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
