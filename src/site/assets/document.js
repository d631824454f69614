// On a review or a result: leads to the place that an address names, and keeps panels out of the way.

"use strict";

/* global byId, element, marksIn */

(() => {
  const PIECE = "[data-passage], .quote:not(.framed), :is(h1, h2, h3, h4, h5, h6)[id]";

  const openPanel = () => /** @type {HTMLElement | null} */ (document.querySelector(".panel:popover-open"));
  const buttonOf = (/** @type {Element} */ panel) => document.querySelector(`main [popovertarget="${panel.id}"]`);

  /**
   * The text that the search took for one piece: from `start` up to the next.
   * @param {Element} start
   * @returns {Text[]}
   */
  function textFrom(start) {
    const walker = document.createTreeWalker(byId("Main"), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    walker.currentNode = start;

    const nodes = [];
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node instanceof Element && node.matches(PIECE)) break;
      if (node instanceof Text && !node.parentElement?.closest(".margin, figcaption, .panel, .judged")) nodes.push(node);
    }
    return nodes;
  }

  /**
   * @param {Element} start
   * @param {string[]} terms
   * @returns {Element | null} the first mark
   */
  function markWords(start, terms) {
    const nodes = textFrom(start);
    const marks = marksIn(nodes.map((node) => node.data).join(""), terms);

    let first = null;
    let offset = 0;
    for (const node of nodes) {
      const text = node.data;
      const pieces = [];
      let done = 0;
      for (const mark of marks) {
        const from = Math.max(mark.start - offset, 0);
        const to = Math.min(mark.end - offset, text.length);
        if (from >= to) continue;

        const marked = element("mark", { className: "hit" }, text.slice(from, to));
        pieces.push(text.slice(done, from), marked);
        first ??= marked;
        done = to;
      }
      if (pieces.length > 0) node.replaceWith(...pieces, text.slice(done));
      offset += text.length;
    }
    return first;
  }

  /** @param {Element} shown */
  function bringIntoView(shown) {
    const { top, bottom, left, right } = shown.getBoundingClientRect();
    const isInView = top >= 0 && bottom <= innerHeight * 0.8 && left >= 0 && right <= innerWidth;
    if (!isInView) shown.scrollIntoView({ block: "center", inline: "center" });
  }

  /** Opens the citation that the address names, or says that a revision has taken it away. */
  function arrive() {
    const target = document.querySelector(":target");
    byId("Gone").hidden = target !== null || !/^#(Citation|review|result)-[0-9a-f]{12}/.test(location.hash);
    if (!byId("Gone").hidden) byId("Gone").scrollIntoView();

    if (target?.matches(".quote")) target.querySelector("details")?.setAttribute("open", "");
    if (target instanceof HTMLButtonElement && target.popoverTargetElement !== openPanel()) target.click();
  }

  window.addEventListener("hashchange", arrive);
  window.addEventListener("load", () => {
    const target = document.querySelector(":target");
    const terms = new URLSearchParams(location.search).getAll("mark");
    const first = target && terms.length > 0 ? markWords(target, terms) : null;

    // Back has a place of its own.
    const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (navigation?.type === "back_forward") return;

    // The browser's own jump to the fragment may still be to come.
    requestAnimationFrame(() => (first ? bringIntoView(first) : arrive()));
  });

  // A panel that stayed open would hide what the keyboard has moved on to.
  document.addEventListener("focusin", ({ target }) => {
    const panel = openPanel();
    if (panel && target instanceof Node && !panel.contains(target) && target !== buttonOf(panel)) panel.hidePopover();
  });

  // On paper it stands in the text, after its passage. So does each objection.
  window.addEventListener("beforeprint", () => {
    for (const panel of [...document.querySelectorAll(".panel:is(:popover-open, .wrong, .disputed)")].reverse()) {
      const copy = element("div", { className: `${panel.className} printed` }, ...panel.cloneNode(true).childNodes);
      buttonOf(panel)?.closest(".prose > *, .column > section, .lede")?.after(copy);
      window.addEventListener("afterprint", () => copy.remove(), { once: true });
    }
  });
})();
