const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const opposite = { ascending: "descending", descending: "ascending" };
  const order = opposite[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);

  const sign = order === "ascending" ? 1 : -1;
  const isText = heading.classList.contains("text");
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return isText ? cell.textContent : cell.dataset.value;
  };
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (isText ? collator.compare(a, b) : a - b);
  });
  body.append(...rows);
}

function reveal(id) {
  const target = document.getElementById(id);
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  target?.scrollIntoView();
}

async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function onClick(selector, act) {
  for (const part of document.querySelectorAll(selector)) part.addEventListener("click", () => act(part));
}

onClick("th[data-first]", sortBy);
onClick("tbody a", (link) => reveal(link.hash.slice(1)));
onClick(".copyable button", copy);
onClick("figure img", (image) => image.classList.toggle("whole"));
for (const button of document.querySelectorAll(".copyable button")) button.hidden = false;
if (location.hash) reveal(location.hash.slice(1));

// Paper gets every dataset's figures, and only the candidates that the reader opened.
addEventListener("beforeprint", () => {
  for (const part of document.querySelectorAll("#figures details")) part.open = true;
});
