// Keeps the page in step with the ledger. The server writes all the markup, and this only moves it into place.
"use strict";

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function localTimes(scope) {
  for (const time of scope.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const today = at.toDateString() === new Date().toDateString();
    time.textContent = today ? at.toLocaleTimeString() : at.toLocaleString([], {dateStyle: "medium", timeStyle: "short"});
  }
}

// Changes as little as it can, so that focus, selections and open details stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.id === "search" || old.id === "approvals") return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  // What has an id is never turned into another thing, so a button under the pointer keeps its meaning.
  const kept = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !kept.has(child.id)) child.remove();
  let at = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    if (at && at.nodeName === child.nodeName && at.id === child.id) {
      morph(at, child);
      at = at.nextSibling;
    } else if (child.id && old.querySelector(":scope > #" + CSS.escape(child.id))) {
      while (at && at.id !== child.id) at = removed(at);
      if (at) morph(at, child);
      at = at?.nextSibling;
    } else {
      old.insertBefore(child, at);
    }
  }
  while (at) at = removed(at);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

let paused = false;
let shown = "";

async function refresh(button) {
  let state = "Paused";
  if (!paused && !document.hidden) {
    try {
      const reply = await fetch(location.href);
      if (reply.status === 401) return location.reload();
      const text = await reply.text();
      if (reply.ok && text !== shown) {
        const fresh = new DOMParser().parseFromString((shown = text), "text/html");
        localTimes(fresh);
        document.title = fresh.title;
        for (const part of ["nav", "main"]) morph(document.querySelector(part), fresh.querySelector(part));
        updateApprovals(fresh);
      }
      state = reply.ok ? "Live" : "Offline";
    } catch {
      state = "Offline";
    }
  }
  if (button.textContent !== state) button.textContent = button.dataset.state = state;
  setTimeout(refresh, 1500, button);
}

addEventListener("DOMContentLoaded", () => {
  localTimes(document);
  noteFirstPlaces();
  document.getElementById("theme").onclick = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  };
  const live = document.getElementById("live");
  if (!live) return;
  live.onclick = () => (live.textContent = live.dataset.state = (paused = !paused) ? "Paused" : "Live");
  setTimeout(refresh, 1500, live);
});

addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});
