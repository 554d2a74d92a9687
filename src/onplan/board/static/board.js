// Keeps the page current, and says when it is not. The server renders everything, and the forms need no script.

import { morph } from "./morph.js";
import { keepPlace } from "./place.js";

const PATIENCE = 4000; // a board that is suspended still takes connections, and never answers
const LONGEST_WAIT = 60_000;
const trouble = document.getElementById("trouble");
let version = "";
let title = document.title;
let heardAt = new Date();
let timer;
let tracedNode;

// What the person has typed outlasts a problem, which is then told above the page and not in its place.
function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("main")) throw new Error("this is no page of a board");
  const problem = page.getElementById("problem");
  trouble.textContent = problem?.textContent ?? "";
  trouble.hidden = !problem || ![...document.querySelectorAll("textarea")].some((field) => field.value);
  if (!trouble.hidden) return;
  title = page.title;
  for (const id of ["crumbs", "main"]) morph(document.getElementById(id), page.getElementById(id));
  traceArrows();
}

function say(isLive) {
  const text = isLive ? "Live" : `Not connected since ${heardAt.toLocaleTimeString()}`;
  const live = document.getElementById("live");
  if (live.textContent !== text) live.textContent = text;
  document.body.dataset.live = isLive;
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
    const isLive = trouble.hidden && response.status !== 403; // that comes from another board, which has the port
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
keepPlace();
refresh();
