// Sorting and filtering the list of systems. Each control is named after an attribute of the rows.

"use strict";

/* global byId, counted, address */

(() => {
  const controls = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("#Controls [name]")]);
  const [sort, ...filters] = controls;
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".systems > li")]);
  const collator = new Intl.Collator("en", { numeric: true });

  /**
   * @param {HTMLElement} row
   * @param {HTMLInputElement} filter
   */
  function passes(row, { name, value }) {
    if (name === "since") return (row.dataset.date ?? "") >= value;
    return value === "" || row.dataset[name] === value;
  }

  /**
   * A filter offers its values from the best supported to the least. The rows come newest first.
   * @param {HTMLElement} a
   * @param {HTMLElement} b
   */
  function order(a, b) {
    const key = sort.value;
    if (key === "name" || key === "date") return collator.compare(a.dataset[key] ?? "", b.dataset[key] ?? "");

    const values = [...document.querySelectorAll(`[name="${key}"] option`)].map((option) => option.getAttribute("value"));
    return values.indexOf(a.dataset[key] ?? "") - values.indexOf(b.dataset[key] ?? "");
  }

  function show() {
    for (const row of rows) row.hidden = !filters.every((filter) => passes(row, filter));
    rows[0].parentElement?.append(...[...rows].sort(order));

    const shown = rows.filter((row) => !row.hidden).length;
    const all = counted(rows.length, "system");
    const sorted = sort.querySelector("option:checked")?.textContent?.toLowerCase();
    byId("Count").textContent = `${shown < rows.length ? `${shown} of ` : ""}${all}, ${sorted}`;
  }

  address.follow((view) => {
    for (const control of controls) {
      control.value = view.get(control.name) ?? "";
      if (!control.value) control.value = "";
    }
    show();
  });
  byId("Controls").addEventListener("change", () => {
    address.update(Object.fromEntries(controls.map((control) => [control.name, control.value])));
    show();
  });
  byId("Controls").hidden = false;
})();
