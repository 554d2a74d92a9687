// Turns a page into a newer one in place. An element is kept only for the same thing: whatever has the focus, is
// scrolled or holds typed text stays what it was, wherever it has moved to.

function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const { key, draft } = node.dataset;
  const name = node.id || key || draft || (node.localName === "a" && node.getAttribute("href"));
  return `${node.nodeName} ${name ? `#${name}` : (node.classList[0] ?? "")}`;
}

// A form that is being read keeps saying what it said, since that is what the person decides on.
function isKeptAsRead(old, fresh) {
  if (!old.matches("form[data-seen]") || old.closest("details:not([open])") || old.matches(".renew")) return false;
  old.classList.toggle("stale", old.dataset.seen !== fresh.dataset.seen);
  return true;
}

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isKeptAsRead(old, fresh)) return;
  if (old.localName === "details") fresh.open = old.open;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  updateChildren(old, fresh);
}

function updateChildren(parent, fresh) {
  const spare = new Map();
  for (const child of [...parent.childNodes].reverse()) {
    const name = identity(child);
    if (!spare.has(name)) spare.set(name, []);
    spare.get(name).push(child);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const same = spare.get(identity(child))?.pop();
    if (same) update(same, child);
    return same ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  // Moving an element costs it its state, so text gives way to elements, and elements move only to change order.
  let next = parent.firstChild;
  for (const child of wanted) {
    while (child.parentNode === parent && child.nodeType === Node.ELEMENT_NODE && next.nodeType !== child.nodeType) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

export function morph(old, fresh) {
  const focused = document.activeElement;
  const places = [...old.querySelectorAll(".scroll")].map((view) => [view, view.scrollTop]);
  update(old, fresh);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  for (const [view, top] of places) if (top && !view.scrollTop) view.scrollTop = top;
}
