// Keeps a click from deciding a call that its person has not seen. A card stays in its place until the
// page is loaded again, a new one goes last, and one that has just moved or appeared takes no click.
"use strict";

const settlingTime = 1000;
const places = new WeakMap();

const cards = () => [...document.querySelectorAll("#approvals article:not(.closed)")];

// The place is on the page and not in the window, since scrolling is the person's own doing.
function placeOf(card) {
  const box = card.querySelector("button").getBoundingClientRect();
  return {left: box.left + scrollX, top: box.top + scrollY};
}

function holdMovedCards() {
  for (const card of cards()) {
    const before = places.get(card);
    const place = placeOf(card);
    if (before && Math.abs(before.left - place.left) + Math.abs(before.top - place.top) < 1) continue;
    const hold = (held) => card.querySelectorAll("button").forEach((button) => (button.ariaDisabled = String(held)));
    clearTimeout(before?.timer);
    hold(true);
    places.set(card, {...place, timer: setTimeout(hold, settlingTime, false)});
  }
}

// Shows on a card what the server says of it, and closes the card unless it is still pending.
async function tell(card, request) {
  let words = "The server does not answer; try again";
  try {
    const page = new DOMParser().parseFromString(await (await request).text(), "text/html");
    const outcome = page.getElementById("outcome");
    if (outcome?.dataset.state === "pending") return;
    words = (outcome ?? page.getElementById("cause"))?.textContent ?? "Load the page again, and sign in";
    if (card.classList.contains("closed")) return;
    if (outcome) {
      card.style.minHeight = `${card.getBoundingClientRect().height}px`;
      card.classList.add("closed");
    }
  } catch {
    // The words above say so.
  }
  card.querySelector("[role=status]").textContent = words;
  holdMovedCards();
}

// Takes the cards of a fresh copy of the page.
function updateApprovals(fresh) {
  const list = document.getElementById("approvals");
  if (!list) return;
  for (const card of cards()) if (!fresh.getElementById(card.id)) tell(card, fetch(card.dataset.address));
  for (const card of fresh.querySelectorAll("#approvals article")) {
    if (document.getElementById(card.id)) continue;
    list.append(card);
    list.hidden = false;
  }
  holdMovedCards();
}

function noteFirstPlaces() {
  for (const card of cards()) places.set(card, placeOf(card));
}

addEventListener("resize", holdMovedCards);

addEventListener("click", async (event) => {
  const button = event.target.closest("#approvals button");
  if (!button) return;
  event.preventDefault();
  holdMovedCards();
  const card = button.closest("article");
  // A key acts on the button that has the focus, wherever that has moved. Its event counts no clicks.
  const unseen = event.detail > 1 || (event.detail === 1 && button.ariaDisabled === "true");
  if (unseen || card.ariaBusy === "true" || card.classList.contains("closed")) return;
  card.ariaBusy = "true";
  await tell(card, fetch(button.formAction, {method: "POST"}));
  card.ariaBusy = "false";
});
