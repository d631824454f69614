// Sorting, filtering and picking on the comparison. The table is the only data, and the address
// keeps what was chosen.

"use strict";

/* global byId, element, address, fold */

(() => {
  /**
   * `basis` is missing from a cell that was not assessed.
   * @typedef {{link: HTMLAnchorElement, values: string[], assessment: string, basis?: string}} Cell
   * @typedef {{line: HTMLTableRowElement, review: string, name: string, box: HTMLInputElement,
   *   cells: Map<string, Cell>}} Row
   */

  const textOf = (/** @type {Element | null | undefined} */ node) => node?.textContent?.trim() ?? "";

  const all = byId("All");
  const table = /** @type {HTMLTableElement} */ (all.querySelector("table"));
  const name = /** @type {HTMLInputElement} */ (byId("Name"));
  const offeredAxis = /** @type {HTMLSelectElement} */ (byId("Axis"));
  const side = /** @type {HTMLButtonElement} */ (byId("Side"));
  const heads = new Map([...table.rows[0].cells].map((head) => [head.dataset.axis ?? "", head]));
  const axes = [...heads.keys()].slice(1);
  const collator = new Intl.Collator("en", { numeric: true });

  /** @type {Set<string>} each is `axis=value` */
  let filters = new Set();
  let sortedBy = "";
  let isDescending = false;
  let isSideBySide = false;

  /**
   * @param {string} text
   * @param {() => void} change
   * @param {Partial<HTMLButtonElement>} properties
   */
  function button(text, change, properties = {}) {
    const made = element("button", { type: "button", ...properties }, text);
    made.addEventListener("click", () => {
      change();
      update();
    });
    return made;
  }

  /**
   * Reads a row of the table, and gives it a box to pick it by.
   * @param {HTMLTableRowElement} line
   * @returns {Row}
   */
  function readRow(line) {
    const [head, ...rest] = line.cells;
    const system = textOf(head.querySelector("a"));
    const box = element("input", { type: "checkbox" });
    box.addEventListener("change", update);
    box.setAttribute("aria-label", `Pick ${system}`);
    head.prepend(box);

    /** @type {Map<string, Cell>} */
    const cells = new Map();
    for (const [index, cell] of rest.entries()) {
      cells.set(axes[index], {
        link: /** @type {HTMLAnchorElement} */ (cell.querySelector("a")),
        values: [...cell.querySelectorAll(".value")].map(textOf),
        assessment: textOf(cell.querySelector(".assessment")),
        basis: cell.dataset.basis,
      });
    }
    return { line, review: line.dataset.review ?? "", name: system, box, cells };
  }

  const rows = [...table.tBodies[0].rows].map(readRow);
  const cellOf = (/** @type {Row} */ row, /** @type {string} */ axis) => /** @type {Cell} */ (row.cells.get(axis));
  const wordsOf = (/** @type {Cell} */ cell) => [...cell.values, cell.assessment].filter(Boolean);

  /** @param {string} filter */
  function partsOf(filter) {
    const [axis, ...rest] = filter.split("=");
    return [axis, rest.join("=")];
  }

  /** @param {string} filter */
  function described(filter) {
    const [axis, wanted] = partsOf(filter);
    return `${textOf(heads.get(axis))}: ${wanted}`;
  }

  /** @param {Row} row */
  function passes(row) {
    const has = (/** @type {string[]} */ [axis, wanted]) => wordsOf(cellOf(row, axis)).includes(wanted);
    return fold(row.name).includes(fold(name.value.trim())) && [...filters].map(partsOf).every(has);
  }

  /**
   * Cells without a value come last in both directions.
   * @param {Row} a
   * @param {Row} b
   */
  function order(a, b) {
    const direction = isDescending ? -1 : 1;
    if (!sortedBy) return 0;
    if (sortedBy === "system") return direction * collator.compare(a.name, b.name);

    const first = cellOf(a, sortedBy);
    const second = cellOf(b, sortedBy);
    const emptiness = Number(!first.values.length) - Number(!second.values.length);
    return emptiness || direction * collator.compare(String(wordsOf(first)), String(wordsOf(second)));
  }

  function sort() {
    table.tBodies[0].append(...[...rows].sort(order).map((row) => row.line));
    for (const [axis, head] of heads) {
      if (axis === sortedBy) head.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      else head.removeAttribute("aria-sort");
    }
  }

  /**
   * What was not assessed neither differs nor agrees.
   * @param {Cell[]} cells
   */
  function contrast(cells) {
    const assessed = cells.filter((cell) => cell.basis !== undefined);
    if (new Set(assessed.map((cell) => String(wordsOf(cell)))).size > 1) return "differs";
    if (new Set(assessed.map((cell) => cell.basis)).size > 1) return "differs in basis";
    return assessed.length < cells.length ? "not assessed for all" : "";
  }

  /**
   * The table turned on its side, which leaves room for the notes.
   * @param {Row[]} picked
   */
  function sideBySide(picked) {
    const top = element("tr", {}, element("th", { scope: "col" }, "Axis"));
    for (const { line } of picked) {
      const labels = [...line.cells[0].querySelectorAll("a, .tag")].map((label) => label.cloneNode(true));
      top.append(element("th", { scope: "col" }, ...labels));
    }

    const body = element("tbody");
    for (const axis of axes) {
      const cells = picked.map((row) => cellOf(row, axis));
      const head = element("th", { scope: "row" }, textOf(heads.get(axis)));
      const remark = contrast(cells);
      if (remark) head.append(element("p", { className: remark.startsWith("differs") ? "differs" : "note" }, remark));

      const shown = (/** @type {Cell} */ { link }) => {
        const values = element("a", { href: link.href }, ...link.cloneNode(true).childNodes);
        return element("td", {}, values, element("p", { className: "note" }, link.title));
      };
      body.append(element("tr", {}, head, ...cells.map(shown)));
    }

    const turned = element("table", {}, element("thead", {}, top), body);
    turned.style.setProperty("--systems", String(picked.length));
    for (const link of turned.querySelectorAll("a")) link.removeAttribute("tabindex");
    return turned;
  }

  /** The values of the chosen axis, each with how many of the shown systems have it. */
  function offers() {
    const axis = offeredAxis.value;
    const shown = rows.filter(passes).flatMap((row) => wordsOf(cellOf(row, axis)));
    const words = [...new Set(rows.flatMap((row) => wordsOf(cellOf(row, axis))))].sort(collator.compare);

    return words.map((word) => {
      const filter = `${axis}=${word}`;
      const toggle = () => {
        if (!filters.delete(filter)) filters.add(filter);
        isSideBySide = false;
      };
      const made = button(word, toggle, { value: filter });
      made.append(element("span", { className: "count" }, ` ${shown.filter((other) => other === word).length}`));
      made.setAttribute("aria-pressed", String(filters.has(filter)));
      return made;
    });
  }

  /**
   * @param {string} text
   * @param {string} label
   * @param {() => void} remove
   */
  function chip(text, label, remove) {
    const made = button(text, () => {
      remove();
      offeredAxis.focus();
    });
    made.className = "chip";
    made.setAttribute("aria-label", label);
    return made;
  }

  /** @param {Row[]} picked */
  function showChoices(picked) {
    const focused = document.activeElement?.closest("#Values button")?.getAttribute("value");
    const offered = offers();
    byId("Values").replaceChildren(...offered);
    offered.find(({ value }) => value === focused)?.focus();

    const untick = (/** @type {Row[]} */ some) => () => some.forEach((row) => (row.box.checked = false));
    const chips = [...filters].map((filter) => {
      return chip(described(filter), `Remove the filter ${described(filter)}`, () => filters.delete(filter));
    });
    chips.push(...picked.map((row) => chip(`☑ ${row.name}`, `Untick ${row.name}`, untick([row]))));
    if (picked.length > 1) chips.push(chip("Untick all", "Untick all", untick(picked)));
    byId("Chosen").replaceChildren(...chips);
  }

  function show() {
    const picked = rows.filter((row) => row.box.checked);
    if (picked.length === 0) isSideBySide = false;

    for (const row of rows) row.line.hidden = !passes(row);
    if (stop.closest("tr")?.hidden) moveStop(firstStop);
    showChoices(picked);

    all.hidden = isSideBySide;
    byId("Picked").hidden = !isSideBySide;
    byId("Picked").replaceChildren(...(isSideBySide ? [sideBySide(picked)] : []));
    side.disabled = picked.length === 0;
    side.setAttribute("aria-pressed", String(isSideBySide));

    // This line is printed too, so it says all that the table leaves out.
    const conditions = [...filters].map(described);
    if (name.value.trim()) conditions.unshift(`“${name.value.trim()}” in the name`);
    const filtered = conditions.length > 0 ? `, with ${conditions.join("; ")}` : "";
    const shown = isSideBySide ? picked : rows.filter((row) => !row.line.hidden);
    byId("Status").textContent = `${shown.length} of ${rows.length} shown${isSideBySide ? ", as ticked" : filtered}`;
  }

  function update() {
    show();
    address.update({
      name: name.value,
      where: [...filters],
      sort: sortedBy,
      descending: isDescending ? "yes" : "",
      pick: rows.filter((row) => row.box.checked).map((row) => row.review),
      side: isSideBySide ? "yes" : "",
    });
  }

  for (const [axis, head] of heads) {
    const sortByThis = () => {
      isDescending = sortedBy === axis && !isDescending;
      sortedBy = axis;
      sort();
    };
    head.replaceChildren(button(textOf(head), sortByThis));
  }

  // The table is one stop of the Tab key, and the arrow keys move within it.
  const stopsIn = (/** @type {Element} */ part) => /** @type {HTMLElement[]} */ ([...part.querySelectorAll("a, button, input")]);
  const [firstStop] = stopsIn(table);
  let stop = firstStop;
  for (const other of stopsIn(table).slice(1)) other.tabIndex = -1;

  /** @param {HTMLElement} next */
  function moveStop(next) {
    stop.tabIndex = -1;
    stop = next;
    stop.tabIndex = 0;
  }

  table.addEventListener("focusin", ({ target }) => moveStop(/** @type {HTMLElement} */ (target)));
  table.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;

    const lines = [...table.rows].filter((line) => !line.hidden);
    const index = lines.findIndex((line) => line.contains(stop));
    const beside = stopsIn(lines[index]);
    const column = beside.indexOf(stop);
    // The head has no box, so columns are counted from the end.
    const inLine = (/** @type {Element | undefined} */ line) => line && (stopsIn(line).at(column - beside.length) ?? firstStop);

    const moves = {
      ArrowLeft: beside[column - 1],
      ArrowRight: beside[column + 1],
      ArrowUp: inLine(lines[index - 1]),
      ArrowDown: inLine(lines[index + 1]),
      Home: beside[0],
      End: beside.at(-1),
    };
    const next = moves[/** @type {keyof moves} */ (event.key)];
    if (next) event.preventDefault();
    next?.focus();
  });

  name.addEventListener("input", () => {
    isSideBySide = false;
    update();
  });
  offeredAxis.addEventListener("change", show);
  side.addEventListener("click", () => {
    isSideBySide = !isSideBySide;
    update();
  });

  byId("Controls").hidden = false;
  byId("Keys").hidden = false;
  address.follow((view) => {
    name.value = view.get("name") ?? "";
    filters = new Set(view.getAll("where").filter((filter) => axes.includes(partsOf(filter)[0])));
    sortedBy = [...heads.keys()].find((axis) => axis === view.get("sort")) ?? "";
    isDescending = view.has("descending");
    isSideBySide = view.has("side");
    for (const row of rows) row.box.checked = view.getAll("pick").includes(row.review);

    sort();
    show();
    byId(isSideBySide ? "Picked" : "All").scrollTo(history.state ?? {});
  });
  address.keepPlace(() => {
    const { scrollTop, scrollLeft } = byId(isSideBySide ? "Picked" : "All");
    return { top: scrollTop, left: scrollLeft };
  });
})();
