// Keeps the page current, and says when it is not. The server renders everything, and the forms need no script.

import { placeDrafts } from "./drafts.js";
import { morph } from "./morph.js";
import { keepPlace } from "./place.js";

const PATIENCE = 4000; // a board that is suspended still takes connections, and never answers
const LONGEST_WAIT = 60_000;
let version = "";
let title = document.title;
let heardAt = new Date();
let timer;
let tracedNode;

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("main")) throw new Error("this is no page of a board");
  title = page.title;
  for (const id of ["crumbs", "main"]) morph(document.getElementById(id), page.getElementById(id));
  traceArrows();
  placeDrafts();
}

function say(isLive) {
  const text = isLive ? "Live" : `Not connected since ${heardAt.toTimeString().slice(0, 8)}`;
  const live = document.getElementById("live");
  if (live.textContent !== text) live.textContent = text;
  document.body.dataset.live = isLive;
  // A form that nobody takes would only lead to the browser's error page.
  for (const button of document.querySelectorAll("form button")) button.disabled = !isLive;
  document.title = isLive ? title : `Not connected · ${title}`;
}

async function refresh() {
  timer = undefined;
  const late = setTimeout(say, PATIENCE, false);
  try {
    const headers = { "If-None-Match": version };
    const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(LONGEST_WAIT) });
    if (response.status !== 304) {
      show(await response.text());
      version = response.headers.get("ETag") ?? "";
    }
    const isLive = response.status !== 403; // that comes from another board, which has the port
    if (isLive) heardAt = new Date();
    say(isLive);
  } catch {
    say(false);
  }
  clearTimeout(late);
  timer = setTimeout(refresh, document.hidden ? 5000 : 1000);
}

function refreshNow() {
  version = "";
  if (timer === undefined) return;
  clearTimeout(timer);
  refresh();
}

function pointAt({ target }) {
  tracedNode = target.closest?.(".node");
  traceArrows();
}

function traceArrows() {
  const node = tracedNode?.dataset.node;
  for (const arrow of document.querySelectorAll("[data-ends]")) {
    arrow.classList.toggle("traced", arrow.dataset.ends.split(" ").includes(node));
  }
}

async function copyCommand({ target }) {
  if (!target.matches(".command button")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
}

function renewForm({ target }) {
  if (!target.matches(".outdated button")) return;
  target.form.classList.add("renew");
  refreshNow();
}

document.addEventListener("pointerover", pointAt);
document.addEventListener("focusin", pointAt);
document.addEventListener("click", copyCommand);
document.addEventListener("click", renewForm);
document.addEventListener("visibilitychange", refreshNow);
placeDrafts();
keepPlace();
refresh();
