// Keeps the page current. The server renders everything; this only swaps in what changed.

const live = document.getElementById("live");
let version = "";

// Edits in place, so that focus, selection, scroll positions and open details survive.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName || old.id !== fresh.id) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  after.forEach((child, at) => (before[at] ? morph(before[at], child) : old.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const details of page.querySelectorAll("details[id]")) {
    details.open = document.getElementById(details.id)?.open ?? details.open;
  }
  document.title = page.title;
  morph(document.getElementById("main"), page.getElementById("main"));
}

function say(state, text) {
  if (live.className !== state) Object.assign(live, { className: state, textContent: text });
}

async function refresh() {
  try {
    const response = await fetch(location.href, { headers: { "If-None-Match": version } });
    if (response.status !== 304) show(await response.text());
    version = response.headers.get("ETag") ?? "";
    say("on", "Live");
  } catch {
    say("off", "Not connected");
  }
  setTimeout(refresh, document.hidden ? 5000 : 1000);
}

function traceArrows({ target }) {
  const node = target.closest?.(".node")?.dataset.node;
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

// A list or graph that scrolls opens a little above its first unfinished task.
function showWorkUnderWay() {
  const finished = "[data-grade=verified], [data-grade=checked], [data-grade=unverified], [data-grade=skipped]";
  const top = (element) => element.getBoundingClientRect().top;
  for (const view of document.querySelectorAll(".rows, .pictures")) {
    const first = view.querySelector(`:is(li, .narrow > a)[data-grade]:not(${finished})`);
    if (first) view.scrollTop = top(first) - top(view) - 160;
  }
}

document.addEventListener("pointerover", traceArrows);
document.addEventListener("focusin", traceArrows);
document.addEventListener("click", copyCommand);
showWorkUnderWay();
refresh();
