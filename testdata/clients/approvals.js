// Clicks in the inbox as a hasty person would: node approvals.js BROWSER GATEWAY
import assert from "node:assert";
import {chromium} from "playwright-core";

const [executablePath, gateway] = process.argv.slice(2);
const browser = await chromium.launch({executablePath});
const api = (path, method) => fetch(gateway + path, {method, headers: {Authorization: "Bearer key-eve"}});
const pending = async () => (await (await api("/approvals")).json()).map((approval) => approval.id);

async function inbox(options) {
  const page = await browser.newPage({viewport: {width: 1000, height: 2400}, ...options});
  await page.goto(`${gateway}/ui`);
  await page.getByLabel("An admin's key").fill("key-eve");
  await page.keyboard.press("Enter");
  await page.locator("nav").waitFor();
  await page.goto(`${gateway}/ui/inbox`);
  return page;
}

async function buttonOf(page, id) {
  const box = await page.locator(`#approval-${id} .primary`).boundingBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

// A click that is rightly ignored leaves nothing to wait for, so a wrong one is given a moment to arrive.
async function stillPending(page, wanted, what) {
  await page.waitForTimeout(300);
  assert.deepEqual(await pending(), wanted, what);
}

const ids = await pending();
const ways = [
  ["mouse", {}, (page, at, clickCount) => page.mouse.click(...at, {clickCount})],
  ["finger", {hasTouch: true, viewport: {width: 390, height: 3000}}, (page, at) => page.touchscreen.tap(...at)],
  ["mouse without scripts", {javaScriptEnabled: false}, (page, at) => page.mouse.click(...at)],
];
for (const [name, options, click] of ways) {
  const page = await inbox(options);
  const at = await buttonOf(page, ids.shift());
  await click(page, at, 1);
  await page.getByText("Approved by eve").waitFor();
  await click(page, at, 2);
  await stillPending(page, ids, `a double click by ${name} approved another call`);
  await page.close();
}

const page = await inbox({});
const [top, next] = [await buttonOf(page, ids[0]), await buttonOf(page, ids[1])];
await api(`/approvals/${ids.shift()}/deny`, "POST");
await page.getByText("Denied by eve").waitFor();
assert.deepEqual(await buttonOf(page, ids[0]), next, "the list moved when another admin decided");
await page.mouse.click(...top);
await stillPending(page, ids, "a click on a decided card approved another call");

// With its clock stopped, the page takes the move for recent however slow this machine is.
await page.clock.install();
await page.clock.pauseAt(Date.now() + 60_000);
await page.evaluate(() => (document.querySelector("h1").style.height = "200px"));
await page.mouse.click(...(await buttonOf(page, ids[0])));
await stillPending(page, ids, "a card that had just moved took a click");
await page.clock.resume();
await page.locator(`#approval-${ids[0]} .primary`).click();
await page.locator(`#approval-${ids.shift()}.closed`).waitFor();
await stillPending(page, ids, "a card that had come to rest took no click");

await browser.close();
console.log("no second call was approved");
