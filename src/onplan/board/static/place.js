// Where the reader is on a page. A browser restores the window, but neither the lists in it nor what was opened.

const views = () => [...document.querySelectorAll("main .scroll")];
const nameOf = (view) => {
  const holder = view.closest("[id]");
  return `${holder.id} ${[...holder.querySelectorAll(".scroll")].indexOf(view)}`;
};

function save() {
  const place = {
    top: scrollY,
    tops: Object.fromEntries(views().map((view) => [nameOf(view), view.scrollTop])),
    open: Object.fromEntries([...document.querySelectorAll("details[id]")].map((each) => [each.id, each.open])),
  };
  sessionStorage.setItem(location.href, JSON.stringify(place));
}

function restore(place) {
  for (const each of document.querySelectorAll("details[id]")) each.open = place.open[each.id] ?? each.open;
  for (const view of views()) view.scrollTop = place.tops[nameOf(view)] ?? 0;
  scrollTo(0, place.top);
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

export function keepPlace() {
  const hasReturned = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const saved = hasReturned && sessionStorage.getItem(location.href);
  if (saved) restore(JSON.parse(saved));
  else showWorkUnderWay();
  addEventListener("pagehide", save);
}
