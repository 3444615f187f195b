// Sorts a table by the column whose heading is clicked: figures largest first, words in order.
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const isFigure = heading.classList.contains("figure");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isFigure;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";

    const collator = new Intl.Collator(undefined, { numeric: true });
    const compare = isFigure
      ? (a, b) => a.dataset.value - b.dataset.value
      : (a, b) => collator.compare(a.textContent, b.textContent);
    const cell = (row) => row.cells[heading.cellIndex];
    const body = heading.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compare(cell(a), cell(b)) * (descending ? -1 : 1)));
  });
}
