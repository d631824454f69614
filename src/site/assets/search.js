// Search over reviews and results, on the list of systems.
//
// A page at `file://` may not fetch, but may load scripts. So each publication's text is a script
// that calls `aasIndex`, and none is loaded until somebody starts to search.

"use strict";

/* global byId, element, counted, address, fold, marksIn */

(() => {
  /**
   * A passage, a quote or a heading. `folded` is made when it is first searched.
   * @typedef {{id: string, title: string, text: string, folded?: string}} Piece
   * @typedef {{kind: string, url: string, pieces: Piece[]}} Page
   * @typedef {{system: string, url: string, pages: Page[]}} Publication
   * @typedef {{page: Page, piece: Piece, score: number}} Hit
   * @typedef {{publication: Publication, hits: Hit[], score: number, entry?: HTMLElement}} Match
   * `within` is the folded name of the system that the query narrows to.
   * @typedef {{terms: string[], within: string}} Query
   */

  const SYSTEMS_AT_ONCE = 20;
  const HITS_AT_FIRST = 3;
  const CHARACTERS_SHOWN = 240;
  const LEAST_CONTEXT = 30;

  const box = /** @type {HTMLInputElement} */ (byId("Query"));
  const list = byId("Hits");
  const sources = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("li[data-index]")]);
  const nameOf = (/** @type {string} */ system) => fold(system).trim().replace(/ +/g, " ");
  const names = sources.map((source) => nameOf(source.dataset.name ?? "")).sort((a, b) => b.length - a.length);

  /** @type {Publication[]} */
  const publications = [];
  let isRequested = false;
  let missing = 0;

  /** @type {Query} */
  let query = { terms: [], within: "" };
  /** @type {Map<Publication, Match>} */
  let matches = new Map();
  let limit = SYSTEMS_AT_ONCE;
  /** @type {{limit: number, opened: string[], top: number} | null} where Back is to return to */
  let place = null;
  let isPressed = false;
  let timer = 0;

  const isLoaded = () => publications.length + missing === sources.length;

  function loadIndex() {
    if (isRequested) return;
    isRequested = true;

    for (const source of sources) {
      const script = element("script", { src: source.dataset.index });
      script.addEventListener("error", () => {
        missing += 1;
        showSoon();
      });
      document.head.append(script);
    }
  }

  /**
   * The words and the "quoted phrases". A system's whole name among other words narrows to it.
   * @param {string} text
   * @returns {Query}
   */
  function parse(text) {
    const parts = text.split(/["“”„‟«»]/);
    const phrases = parts.filter((_, index) => index % 2 === 1).map((phrase) => fold(phrase.trim().replace(/\s+/g, " ")));
    const loose = parts.filter((_, index) => index % 2 === 0).join(" ").split(/\s+/);
    const words = loose.map((word) => fold(word).replace(/^'|'$/g, "")).filter((word) => word.trim());
    const terms = (/** @type {string[]} */ others) => [...others, ...phrases].filter((term) => term.trim());

    for (const name of names) {
      for (let first = 0; first < words.length; first += 1) {
        const last = words.findIndex((_, index) => index >= first && words.slice(first, index + 1).join(" ") === name);
        const others = terms(words.filter((_, index) => index < first || index > last));
        if (last >= 0 && others.length > 0) return { terms: others, within: name };
      }
    }
    return { terms: terms(words), within: "" };
  }

  /**
   * The pieces that hold every term.
   * @param {Publication} publication
   * @returns {Match}
   */
  function match(publication) {
    const { terms, within } = query;
    const name = nameOf(publication.system);
    if (within && name !== within) return { publication, hits: [], score: 0 };

    /** @type {Hit[]} */
    const hits = [];
    for (const [position, page] of publication.pages.entries()) {
      for (const piece of page.pieces) {
        const folded = (piece.folded ??= fold(piece.text));
        if (!terms.every((term) => folded.includes(term))) continue;

        // The review comes first, and says what matters most.
        const isTitled = terms.some((term) => fold(piece.title).includes(term));
        hits.push({ page, piece, score: (position === 0 ? 3 : 1) + Number(isTitled) });
      }
    }

    hits.sort((a, b) => b.score - a.score);
    const score = hits.reduce((sum, hit) => sum + hit.score, 0);
    const isNamed = !within && terms.every((term) => name.includes(term));
    return { publication, hits, score: score + (isNamed ? 1e6 : 0) };
  }

  /**
   * The words round the first place of each term, with every term marked.
   * @param {string} text
   * @returns {(Node | string)[]}
   */
  function snippet(text) {
    const marks = marksIn(text, query.terms);
    const firsts = marks.filter((mark, index) => marks.findIndex(({ term }) => term === mark.term) === index);
    const context = Math.max(LEAST_CONTEXT, Math.floor(CHARACTERS_SHOWN / 2 / firsts.length));

    /** @type {(Node | string)[]} */
    const shown = [];
    let done = 0;
    for (const first of firsts) {
      // Each stretch starts and ends between two words, where it can.
      let start = Math.max(done, first.start - context);
      if (start > done) {
        start += text.slice(start, first.start).indexOf(" ") + 1;
        shown.push(done > 0 ? " … " : "… ");
      }
      let end = Math.min(text.length, first.end + context);
      if (end < text.length) end = Math.max(first.end, text.lastIndexOf(" ", end));

      for (const mark of marks.filter((each) => each.start >= start && each.start < end)) {
        shown.push(text.slice(start, mark.start), element("mark", {}, text.slice(mark.start, mark.end)));
        start = mark.end;
      }
      shown.push(text.slice(start, end));
      done = Math.max(start, end);
    }
    return done < text.length ? [...shown, " …"] : shown;
  }

  /** @param {Hit} hit */
  function passage({ page, piece }) {
    const marked = new URLSearchParams(query.terms.map((term) => ["mark", term]));
    const title = piece.title ? `${page.kind} › ${piece.title}` : page.kind;
    return element("p", {}, element("a", { href: `${page.url}?${marked}#${piece.id}` }, title), ...snippet(piece.text));
  }

  /** @param {Match} found */
  function entry({ publication, hits }) {
    const heading = element("h2", {}, element("a", { href: publication.url }, publication.system));
    const item = element("li", {}, heading, ...hits.slice(0, HITS_AT_FIRST).map(passage));

    const rest = hits.slice(HITS_AT_FIRST);
    if (rest.length === 0) return item;

    const open = place?.opened.includes(publication.url);
    const details = element("details", { open }, element("summary", {}, `${rest.length} more`));
    details.dataset.url = publication.url;
    const fill = () => details.append(...rest.map(passage));
    if (open) fill();
    else details.addEventListener("toggle", fill, { once: true });

    item.append(details);
    return item;
  }

  /** @param {Match[]} found */
  function summary(found) {
    if (!isLoaded()) return `Searching: ${publications.length} of ${sources.length} systems so far`;

    const passages = found.reduce((sum, { hits }) => sum + hits.length, 0);
    const outcome = found.length > 0 ? `${counted(passages, "passage")} in ${counted(found.length, "system")}.` : "Nothing found.";
    const narrowed = query.within ? ` Only “${query.within}” was searched; put its name in quotes to search all.` : "";
    const unread = missing > 0 ? ` The text of ${counted(missing, "system")} could not be loaded.` : "";
    return outcome + narrowed + unread;
  }

  function show() {
    timer = 0;
    // A link that moved between the press and the release would not be clicked.
    if (isPressed) return showSoon();

    const isSearching = query.terms.length > 0;
    for (const publication of isSearching ? publications : []) {
      if (!matches.has(publication)) matches.set(publication, match(publication));
    }
    const found = [...matches.values()].filter(({ score }) => score > 0);
    found.sort((a, b) => b.score - a.score || a.publication.url.localeCompare(b.publication.url));

    const focused = document.activeElement;
    list.replaceChildren(...found.slice(0, limit).map((each) => (each.entry ??= entry(each))));
    if (focused instanceof HTMLElement && list.contains(focused)) focused.focus({ preventScroll: true });

    list.hidden = found.length === 0;
    byId("More").hidden = found.length <= limit;
    byId("Systems").hidden = isSearching;
    byId("Status").textContent = isSearching ? summary(found) : "";

    if (place && isSearching && isLoaded()) {
      scrollTo(0, place.top);
      place = null;
    }
  }

  function showSoon() {
    timer ||= window.setTimeout(show, 80);
  }

  function search() {
    query = parse(box.value);
    matches = new Map();
    limit = place?.limit ?? SYSTEMS_AT_ONCE;
    if (box.value) loadIndex();
    showSoon();
  }

  box.addEventListener("focus", loadIndex);
  box.addEventListener("input", () => {
    address.update({ q: box.value });
    place = null;
    search();
  });
  byId("More").addEventListener("click", () => {
    const next = limit;
    limit += SYSTEMS_AT_ONCE;
    show();
    list.children[next]?.querySelector("a")?.focus();
  });
  list.addEventListener("pointerdown", () => (isPressed = true));
  for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
    window.addEventListener(type, () => window.setTimeout(() => (isPressed = false)));
  }

  /** @param {Publication} publication */
  function aasIndex(publication) {
    publications.push(publication);
    showSoon();
  }

  Object.assign(window, { aasIndex });
  address.follow((view) => {
    box.value = view.get("q") ?? "";
    place = box.value ? history.state : null;
    search();
  });
  address.keepPlace(() => {
    const opened = [...list.querySelectorAll("details[open]")].map((details) => details.getAttribute("data-url"));
    return place ?? { limit, opened, top: scrollY };
  });
  byId("Search").hidden = false;
})();
