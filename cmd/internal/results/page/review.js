// Moves between rows, values and their places. All that the page says is in its markup, and can be read without this.
const root = document.documentElement;
const cards = all(document, ".card");
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {HTMLElement | undefined} */
let card;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} scope @param {string} selector */
function all(scope, selector) {
  return /** @type {HTMLElement[]} */ ([...scope.querySelectorAll(selector)]);
}

function shownCards() {
  return cards.filter((each) => !each.hidden);
}

/** @param {HTMLElement | undefined} next */
function enter(next) {
  if (next !== card) for (const old of all(document, ".current")) old.classList.remove("current");
  card = next;
  card?.classList.add("current");
  const shown = shownCards();
  byId("position").textContent = card ? `${shown.indexOf(card) + 1} of ${shown.length}` : "";
}

// Scrolls the source alone, so that the values stay where they are.
/** @param {Element | null | undefined} mark */
function reveal(mark) {
  const pane = mark?.closest(".source");
  if (!mark || !pane) return;
  const [inner, outer] = [mark.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top + 40 || inner.bottom > outer.bottom - 40) {
    pane.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    pane.scrollLeft += inner.left - outer.left - Math.max(outer.width - inner.width, 0) / 2;
  }
}

/** @param {HTMLElement} value */
function select(value) {
  const own = /** @type {HTMLElement} */ (value.closest(".card"));
  enter(own);
  for (const old of all(own, ".current")) old.classList.remove("current");
  const marks = all(own, `[data-values~="${value.dataset.value}"]`);
  for (const each of [value, ...marks]) each.classList.add("current");
  reveal(marks[0]);
}

/** @param {HTMLElement} value */
function go(value) {
  if (!value.hasAttribute("href")) value.tabIndex = -1;
  value.closest(".card")?.scrollIntoView({block: "nearest"});
  value.focus({preventScroll: true});
  value.scrollIntoView({block: "nearest"});
  select(value);
}

/** @param {Element} element */
function inSight(element) {
  const {top, bottom} = element.getBoundingClientRect();
  return bottom > 100 && top < innerHeight - 40;
}

// After scrolling by hand, it goes on from what is in sight.
/** @param {number} step */
function stepRow(step) {
  const shown = shownCards();
  const next = card && inSight(card) ? shown[shown.indexOf(card) + step] : (shown.find(inSight) ?? shown[0]);
  if (!next) return;
  enter(next);
  next.scrollIntoView();
  next.focus({preventScroll: true});
  const values = all(next, ".value");
  if (values.length > 0) go(values[0]);
}

/** @param {number} step */
function stepValue(step) {
  const values = card && inSight(card) ? all(card, ".value") : [];
  const next = values[values.findIndex((value) => value.classList.contains("current")) + step];
  if (next) go(next);
  else stepRow(step);
}

function zoom() {
  card?.classList.toggle("zoomed");
  reveal(card?.querySelector(".mark.current"));
}

// Keeps the point under the pointer where it is.
/** @param {Element} page @param {MouseEvent} at */
function zoomAt(page, at) {
  const before = page.getBoundingClientRect();
  card?.classList.toggle("zoomed");
  const after = page.getBoundingClientRect();
  const scale = after.width / before.width;
  page.closest(".source")?.scrollBy(
    after.left + (at.clientX - before.left) * scale - at.clientX,
    after.top + (at.clientY - before.top) * scale - at.clientY,
  );
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const each of cards) {
    const text = each.textContent.toLowerCase();
    each.hidden = !words.every((word) => text.includes(word));
  }
  for (const section of all(document, "section")) {
    section.hidden = !section.querySelector(".card:not([hidden]), .rest:not(:empty)");
  }
  enter(undefined);
  const found = shownCards().length;
  byId("nothing").hidden = found > 0 || !search.value;
  if (search.value) byId("position").textContent = `${found} found`;
}

/** @type {Record<string, () => void>} */
const keys = {
  j: () => stepRow(1),
  k: () => stepRow(-1),
  ArrowRight: () => stepValue(1),
  ArrowLeft: () => stepValue(-1),
  z: zoom,
  "/": () => search.select(),
};

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  const scrolls = target.matches(".source") && event.key.startsWith("Arrow");
  const action = target === search ? event.key === "Enter" && keys.j : keys[event.key];
  if (!action || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.addEventListener("focusin", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches(".value")) select(target);
  else if (target.closest(".card")) enter(/** @type {HTMLElement} */ (target.closest(".card")));
});

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const [own, value, page] = [".card", ".value", ".page"].map((selector) => target.closest(selector));
  const number = target.dataset.values?.split(" ")[0];
  if (value) event.preventDefault();
  const chosen = value ?? (number && own?.querySelector(`[data-value="${number}"]`));
  if (chosen) go(/** @type {HTMLElement} */ (chosen));
  else if (page) zoomAt(page, event);
});

search.addEventListener("input", filter);
byId("next").addEventListener("click", keys.j);
byId("previous").addEventListener("click", keys.k);
byId("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});
// A link would be dragged, where a person wants to copy its text.
for (const value of all(document, ".value")) value.draggable = false;
root.dataset.scripted = "";
