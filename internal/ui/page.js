"use strict";
const refreshEvery = 2000;
const main = document.querySelector("main");
const search = document.querySelector("input[type=search]");
const pause = document.getElementById("pause");
const stale = document.getElementById("stale");
let paused = false;
let latestRequest = 0;
let timer;

// Changes only what differs, so that focus, hover and scroll position survive a refresh.
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const {name, value} of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const olds = [...old.childNodes], freshes = [...fresh.childNodes];
  olds.forEach((child, n) => (n < freshes.length ? patch(child, freshes[n]) : child.remove()));
  old.append(...freshes.slice(olds.length));
}

async function load() {
  // Built from its parts, since fetch refuses an address that holds credentials.
  const response = await fetch(location.origin + location.pathname + location.search, {signal: AbortSignal.timeout(10000)});
  const text = await response.text();
  if (!response.ok) throw new Error(response.status === 400 ? text.trim() : `HTTP ${response.status}`);
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!page.getElementById("workloads")) throw new Error("another page answered");
  return page;
}

async function refresh() {
  const request = ++latestRequest;
  const result = await load().catch(error => error);
  if (request !== latestRequest) return;
  stale.hidden = result instanceof Document;
  if (stale.hidden) {
    document.title = result.title;
    patch(main, result.querySelector("main"));
  } else {
    stale.textContent = `Cannot refresh (${result.message}). This shows ${document.getElementById("now").textContent}, not now.`;
  }
  schedule(refreshEvery, tick);
}

function tick() {
  const copying = !getSelection().isCollapsed && main.contains(getSelection().anchorNode);
  if (paused || copying || document.hidden) schedule(250, tick);
  else refresh();
}

function schedule(delay, action) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

search.addEventListener("input", () => {
  const parameters = new URLSearchParams(location.search);
  parameters.set("q", search.value);
  parameters.delete("page");
  history.replaceState(null, "", "?" + parameters);
  latestRequest++;
  schedule(150, refresh);
});
pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
});
pause.hidden = false;
schedule(refreshEvery, tick);
