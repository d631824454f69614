// Sorting, filtering and picking on the comparison. The table is the only data, and the address
// keeps what was chosen.

"use strict";

(() => {
  /**
   * @typedef {{element: HTMLTableCellElement, values: string[], assessment: string}} Cell
   * @typedef {{element: HTMLTableRowElement, review: string, name: string, box: HTMLInputElement,
   *   cells: Map<string, Cell>}} Row
   */

  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const textOf = (/** @type {Element | null} */ element) => element?.textContent?.trim() ?? "";

  const table = /** @type {HTMLTableElement} */ (byId("All").querySelector("table"));
  const name = /** @type {HTMLInputElement} */ (byId("Name"));
  const choice = /** @type {HTMLSelectElement} */ (byId("Value"));
  const side = /** @type {HTMLButtonElement} */ (byId("Side"));
  const heads = new Map([...table.rows[0].cells].map((head) => [head.dataset.axis ?? "", head]));
  const axes = [...heads.keys()].slice(1);
  const collator = new Intl.Collator("en", { numeric: true });

  const saved = new URLSearchParams(location.hash.slice(1));
  const offered = new Set([...choice.options].map((option) => option.value));
  const filters = new Set(saved.getAll("where").filter((filter) => filter && offered.has(filter)));
  let sortedBy = heads.has(saved.get("sort") ?? "") ? (saved.get("sort") ?? "") : "";
  let isDescending = saved.has("descending");
  let isSideBySide = saved.has("side");

  /**
   * @param {string} text
   * @param {() => void} change
   * @returns {HTMLButtonElement}
   */
  function button(text, change) {
    const made = document.createElement("button");
    made.type = "button";
    made.textContent = text;
    made.addEventListener("click", () => {
      change();
      update();
    });
    return made;
  }

  /**
   * Reads a row of the table, and gives it a box to pick it by.
   * @param {HTMLTableRowElement} element
   * @returns {Row}
   */
  function readRow(element) {
    const [head, ...rest] = element.cells;
    const review = element.dataset.review ?? "";

    const box = document.createElement("input");
    box.type = "checkbox";
    box.checked = saved.getAll("pick").includes(review);
    box.setAttribute("aria-label", `Pick ${textOf(head)}`);
    box.addEventListener("change", update);
    head.prepend(box);

    /** @type {Map<string, Cell>} */
    const cells = new Map();
    for (const [index, cell] of rest.entries()) {
      const values = [...cell.querySelectorAll(".value")].map(textOf);
      cells.set(axes[index], { element: cell, values, assessment: textOf(cell.querySelector(".assessment")) });
    }
    return { element, review, name: textOf(head), box, cells };
  }

  const rows = [...table.tBodies[0].rows].map(readRow);

  /**
   * @param {Row} row
   * @returns {boolean}
   */
  function passes(row) {
    if (!row.name.toLowerCase().includes(name.value.trim().toLowerCase())) return false;

    return [...filters].every((filter) => {
      const [axis, wanted] = filter.split("=");
      const cell = row.cells.get(axis);
      return cell?.values.includes(wanted) || cell?.assessment === wanted;
    });
  }

  /**
   * @param {Cell | undefined} cell
   * @returns {string}
   */
  function keyOf(cell) {
    return cell ? [...[...cell.values].sort(), cell.assessment].join(" ") : "";
  }

  /**
   * Cells without a value come last in both directions.
   * @param {Row} a
   * @param {Row} b
   * @returns {number}
   */
  function order(a, b) {
    const direction = isDescending ? -1 : 1;
    if (sortedBy === "system") return direction * collator.compare(a.name, b.name);

    const first = a.cells.get(sortedBy);
    const second = b.cells.get(sortedBy);
    const emptiness = Number(!first?.values.length) - Number(!second?.values.length);
    return emptiness || direction * collator.compare(keyOf(first), keyOf(second));
  }

  function sort() {
    table.tBodies[0].append(...[...rows].sort(order).map((row) => row.element));
    for (const [axis, head] of heads) {
      if (axis === sortedBy) head.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      else head.removeAttribute("aria-sort");
    }
  }

  /**
   * @param {HTMLTableRowElement} line
   * @param {"row" | "col"} scope
   * @param {Node | string} content
   * @returns {HTMLElement}
   */
  function addHead(line, scope, content) {
    const head = line.appendChild(document.createElement("th"));
    head.scope = scope;
    head.append(content);
    return head;
  }

  /**
   * @param {HTMLElement} parent
   * @param {string} className
   * @param {string} text
   */
  function addRemark(parent, className, text) {
    const remark = parent.appendChild(document.createElement("p"));
    remark.className = className;
    remark.textContent = text;
  }

  /**
   * The table turned on its side, which leaves room for the notes.
   * @param {Row[]} picked
   * @returns {HTMLTableElement}
   */
  function sideBySide(picked) {
    const turned = document.createElement("table");
    const top = turned.createTHead().insertRow();
    addHead(top, "col", "Axis");
    for (const row of picked) addHead(top, "col", row.element.querySelector("a")?.cloneNode(true) ?? "");

    const body = turned.createTBody();
    for (const axis of axes) {
      const line = body.insertRow();
      const cells = picked.map((row) => row.cells.get(axis));
      const head = addHead(line, "row", textOf(heads.get(axis) ?? null));
      if (new Set(cells.map(keyOf)).size > 1) addRemark(head, "differs", "differs");

      for (const cell of cells) {
        const link = /** @type {HTMLElement} */ (cell?.element.querySelector("a")?.cloneNode(true));
        const place = line.insertCell();
        place.append(link);
        addRemark(place, "note", link.title);
        link.removeAttribute("title");
      }
    }
    return turned;
  }

  /**
   * @param {string} filter
   * @returns {HTMLButtonElement}
   */
  function chip(filter) {
    const [axis, wanted] = filter.split("=");
    const text = `${textOf(heads.get(axis) ?? null)}: ${wanted}`;
    const made = button(text, () => {
      filters.delete(filter);
      choice.focus();
    });
    made.setAttribute("aria-label", `Remove the filter ${text}`);
    return made;
  }

  function show() {
    const picked = rows.filter((row) => row.box.checked);
    if (picked.length === 0) isSideBySide = false;

    for (const row of rows) row.element.hidden = !passes(row);
    byId("Filters").replaceChildren(...[...filters].map(chip));

    byId("All").hidden = isSideBySide;
    byId("Picked").hidden = !isSideBySide;
    byId("Picked").replaceChildren(...(isSideBySide ? [sideBySide(picked)] : []));
    side.disabled = picked.length === 0;
    side.setAttribute("aria-pressed", String(isSideBySide));

    const shown = isSideBySide ? picked : rows.filter((row) => !row.element.hidden);
    const picks = picked.length > 0 ? `${picked.length} picked` : "tick a few to set them side by side";
    byId("Status").textContent = `${shown.length} of ${rows.length} shown; ${picks}`;
  }

  function update() {
    show();

    const state = new URLSearchParams();
    if (name.value) state.set("name", name.value);
    for (const filter of filters) state.append("where", filter);
    if (sortedBy) state.set("sort", sortedBy);
    if (isDescending) state.set("descending", "yes");
    for (const row of rows) if (row.box.checked) state.append("pick", row.review);
    if (isSideBySide) state.set("side", "yes");
    history.replaceState(null, "", `#${state}`);
  }

  for (const [axis, head] of heads) {
    const sortByThis = () => {
      isDescending = sortedBy === axis && !isDescending;
      sortedBy = axis;
      sort();
    };
    head.replaceChildren(button(textOf(head), sortByThis));
  }

  name.value = saved.get("name") ?? "";
  name.addEventListener("input", () => {
    isSideBySide = false;
    update();
  });
  byId("Filter").addEventListener("click", () => {
    if (choice.value) filters.add(choice.value);
    choice.value = "";
    isSideBySide = false;
    update();
  });
  side.addEventListener("click", () => {
    isSideBySide = !isSideBySide;
    update();
  });

  byId("Controls").hidden = false;
  if (sortedBy) sort();
  show();
})();
