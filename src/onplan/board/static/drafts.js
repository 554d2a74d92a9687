// What is typed and not yet sent. It is kept for this tab, and returns to its field on whichever page has that.

const fields = () => [...document.querySelectorAll("textarea[data-draft]")];
const nameOf = (field) => `draft ${field.dataset.draft}`;
let present = [];

// After every update. Words whose form has gone from the page are shown, so that they can be copied.
export function placeDrafts() {
  const before = new Set(present);
  present = fields();
  for (const field of present.filter((each) => !before.has(each))) {
    field.value = sessionStorage.getItem(nameOf(field)) ?? field.value;
    if (field.value) field.closest("details")?.setAttribute("open", "");
  }
  const list = document.getElementById("unsent");
  for (const field of [...before].filter((each) => !each.isConnected && each.value)) {
    const notice = document.getElementById("unsent-notice").content.firstElementChild.cloneNode(true);
    notice.dataset.name = nameOf(field);
    notice.querySelector(".text").textContent = field.value;
    list.append(notice);
  }
  const names = new Set(present.map(nameOf));
  for (const notice of [...list.children]) if (names.has(notice.dataset.name)) notice.remove();
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(nameOf(target), target.value);
});

document.addEventListener("submit", ({ target }) => {
  for (const field of target.querySelectorAll("[data-draft]")) sessionStorage.removeItem(nameOf(field));
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("#unsent button")) target.closest(".notice").remove();
});
