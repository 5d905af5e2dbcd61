// Reviews a batch as a person would: node review.js BROWSER FILE [SCREENSHOTS]
import assert from "node:assert";
import {pathToFileURL} from "node:url";
import {chromium} from "playwright-core";

const [executablePath, file, screenshots] = process.argv.slice(2);
const address = pathToFileURL(file).href;
const browser = await chromium.launch({executablePath});
const faults = [];

async function open(options) {
  const page = await browser.newPage({viewport: {width: 1200, height: 760}, ...options});
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() === address || request.url().startsWith("data:") || faults.push(request.url()));
  await page.goto(address);
  return page;
}

// The mark must be what a person sees at its own middle, and so must the value that leads to it.
async function inSight(page, name, ...selectors) {
  for (const selector of selectors) {
    const seen = await page.locator(selector).evaluate((element) => {
      const {x, y, width, height} = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
    assert(seen, `${name}: ${selector} is out of sight`);
  }
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than its window`);
  if (screenshots) await page.screenshot({path: `${screenshots}/review-${name}.png`});
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const page = await open();
const both = [".value.current", ".mark.current"];
const chosen = () => page.locator(".value.current bdi").textContent();
assert.deepEqual(await page.locator("h3").allTextContents(), ["bills/c.pdf", "bills/a.pdf", "bills/b.txt"]);
assert.deepEqual(await page.locator(".figures li").allTextContents(), ["3 in all", "1 failed", "0 unchecked", "2 verified"]);
assert.match(await page.locator("#failed .notice").textContent(), /^not_free: /);
assert.equal(await page.locator(".page").count(), 3, "a page without a value is there, or that of the failure is not");
assert.equal(await page.locator("main img, main script").count(), 0, "a file's text became markup");

await press(page, "j", "j", "ArrowRight");
assert.equal(await chosen(), "12.50");
assert.equal(await page.locator("#position").textContent(), "2 of 3");
await inSight(page, "page", ...both);

const inkShare = await page.locator(".mark.current").evaluate(async (mark) => {
  const picture = mark.ownerSVGElement.querySelector("image");
  await picture.decode();
  const canvas = new OffscreenCanvas(picture.width.baseVal.value, picture.height.baseVal.value).getContext("2d");
  canvas.drawImage(picture, 0, 0, canvas.canvas.width, canvas.canvas.height);
  const {x, y, width, height} = mark.getBBox();
  const {data} = canvas.getImageData(x, y, width, height);
  return data.filter((level, i) => i % 4 === 0 && level < 160).length / (data.length / 4);
});
assert(inkShare > 0.05, "the mark is not on the figures");

await press(page, "z");
await inSight(page, "zoomed", ...both);
await press(page, "z", "ArrowRight");
assert.equal(await page.locator("mark.current").textContent(), "R-2");
await page.locator("mark", {hasText: "7.25"}).click();
assert.equal(await chosen(), "7.25");
await press(page, "k");
assert.equal(await chosen(), "R-1");

await page.keyboard.type("/r-2\n");
assert.equal(await page.locator(".card:visible").count(), 1);
assert.equal(await chosen(), "R-2");

const background = (of) => of.evaluate(() => getComputedStyle(document.body).backgroundColor);
const narrow = await open({viewport: {width: 390, height: 700}, colorScheme: "dark"});
await narrow.getByRole("link", {name: "12.50"}).click();
await inSight(narrow, "narrow", ...both);
assert.notEqual(await background(narrow), await background(page));
await page.getByRole("button", {name: "Theme"}).press("Space");
assert.equal(await background(narrow), await background(page));

const plain = await open({javaScriptEnabled: false});
await plain.getByRole("link", {name: "12.50"}).click();
await inSight(plain, "no-script", ".mark:target");

assert.deepEqual(faults, []);
await browser.close();
console.log("the page holds");
