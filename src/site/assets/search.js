// Search over reviews and results, on the list of systems.
//
// A page at `file://` may not fetch, but may load scripts. So each publication's text is a script
// that calls `aasIndex`, and none is loaded until somebody starts to search.

"use strict";

(() => {
  /**
   * A heading or a record, with the paragraphs under it.
   * @typedef {{id: string, title: string, paragraphs: string[]}} Section
   * @typedef {{kind: string, url: string, sections: Section[]}} Page
   * @typedef {{system: string, url: string, pages: Page[]}} Publication
   * @typedef {{page: Page, section: Section, text: string, score: number}} Hit
   * @typedef {{publication: Publication, hits: Hit[], score: number}} Match
   */

  const SYSTEMS_AT_ONCE = 20;
  const HITS_AT_FIRST = 3;
  const CHARACTERS_BEFORE = 70;
  const CHARACTERS_SHOWN = 240;

  const query = document.getElementById("Query");
  if (!(query instanceof HTMLInputElement)) return;

  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const list = byId("Hits");
  const more = byId("More");
  const systems = byId("Systems");
  const sources = [...systems.querySelectorAll("li[data-index]")];

  /** @type {Publication[]} */
  const publications = [];
  let isRequested = false;
  let missing = 0;
  let limit = SYSTEMS_AT_ONCE;
  let timer = 0;

  /** @param {Publication} publication */
  function receive(publication) {
    publications.push(publication);
    showSoon();
  }

  function loadIndex() {
    if (isRequested) return;
    isRequested = true;

    for (const source of sources) {
      const script = document.createElement("script");
      script.src = source.getAttribute("data-index") ?? "";
      script.addEventListener("error", () => {
        missing += 1;
        showSoon();
      });
      document.head.append(script);
    }
  }

  /**
   * One pattern for each word or "quoted phrase".
   * @param {string} text
   * @returns {RegExp[]}
   */
  function termsOf(text) {
    const terms = [...text.matchAll(/"([^"]+)"?|[^\s"]+/g)].map((term) => (term[1] ?? term[0]).trim());
    return terms
      .filter((term) => term !== "")
      .map((term) => new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, " "), "i"));
  }

  /**
   * The paragraphs that hold every term. The system's name may stand in for some of them.
   * @param {Publication} publication
   * @param {RegExp[]} terms
   * @returns {Match}
   */
  function match(publication, terms) {
    const others = terms.filter((term) => !term.test(publication.system));
    const isNamed = others.length < terms.length;
    const needed = others.length > 0 ? others : terms;

    /** @type {Hit[]} */
    const hits = [];
    for (const [position, page] of publication.pages.entries()) {
      for (const section of page.sections) {
        for (const text of section.paragraphs) {
          if (!needed.every((term) => term.test(text))) continue;

          // The review comes first, and says what matters most.
          const score = (position === 0 ? 3 : 1) + (needed.some((term) => term.test(section.title)) ? 1 : 0);
          hits.push({ page, section, text, score });
        }
      }
    }

    hits.sort((a, b) => b.score - a.score);
    const score = hits.reduce((sum, hit) => sum + hit.score, 0);
    const bonus = isNamed && (hits.length > 0 || others.length === 0) ? 1e6 : 0;
    return { publication, hits, score: score + bonus };
  }

  /**
   * @param {string} tag
   * @param {...(Node | string)} children
   * @returns {HTMLElement}
   */
  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  /**
   * @param {string} url
   * @param {string} text
   * @returns {HTMLElement}
   */
  function link(url, text) {
    const made = element("a", text);
    made.setAttribute("href", url);
    return made;
  }

  /**
   * The words round the first term, with every term marked.
   * @param {string} text
   * @param {RegExp} anyTerm
   * @returns {(Node | string)[]}
   */
  function snippet(text, anyTerm) {
    const first = text.search(anyTerm);
    let start = Math.max(0, first - CHARACTERS_BEFORE);
    if (start > 0) start += text.slice(start, first).indexOf(" ") + 1;

    let shown = text.slice(start, start + CHARACTERS_SHOWN);
    if (start + shown.length < text.length) shown = `${shown.replace(/ \S{0,20}$/, "")} …`;
    if (start > 0) shown = `… ${shown}`;

    // Splitting at a group leaves what it matched at the odd positions.
    return shown.split(anyTerm).map((piece, index) => (index % 2 === 1 ? element("mark", piece) : piece));
  }

  /**
   * @param {Hit} hit
   * @param {RegExp} anyTerm
   * @returns {HTMLElement}
   */
  function passage({ page, section, text }, anyTerm) {
    const url = section.id ? `${page.url}#${section.id}` : page.url;
    const title = section.title ? `${page.kind} › ${section.title}` : page.kind;
    return element("p", link(url, title), ...snippet(text, anyTerm));
  }

  /**
   * @param {Match} found
   * @param {RegExp} anyTerm
   * @returns {HTMLElement}
   */
  function entry({ publication, hits }, anyTerm) {
    const item = element("li", element("h2", link(publication.url, publication.system)));
    item.append(...hits.slice(0, HITS_AT_FIRST).map((hit) => passage(hit, anyTerm)));

    const rest = hits.slice(HITS_AT_FIRST);
    if (rest.length > 0) {
      const details = element("details", element("summary", `${rest.length} more`));
      const fill = () => details.append(...rest.map((hit) => passage(hit, anyTerm)));
      details.addEventListener("toggle", fill, { once: true });
      item.append(details);
    }
    return item;
  }

  /**
   * @param {Match[]} matches
   * @returns {string}
   */
  function summary(matches) {
    if (publications.length + missing < sources.length) {
      return `Searching: ${publications.length} of ${sources.length} systems so far`;
    }

    const counted = (/** @type {number} */ n, /** @type {string} */ noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
    const passages = matches.reduce((sum, found) => sum + found.hits.length, 0);
    const unread = missing > 0 ? ` The text of ${counted(missing, "system")} could not be loaded.` : "";
    if (matches.length === 0) return `Nothing found.${unread}`;
    return `${counted(passages, "passage")} in ${counted(matches.length, "system")}.${unread}`;
  }

  const show = () => {
    timer = 0;
    const terms = termsOf(query.value);
    const matches = (terms.length > 0 ? publications : [])
      .map((publication) => match(publication, terms))
      .filter((found) => found.score > 0)
      .sort((a, b) => b.score - a.score || a.publication.url.localeCompare(b.publication.url));

    const anyTerm = new RegExp(`(${terms.map((term) => term.source).join("|")})`, "i");
    list.replaceChildren(...matches.slice(0, limit).map((found) => entry(found, anyTerm)));
    list.hidden = matches.length === 0;
    more.hidden = matches.length <= limit;
    systems.hidden = terms.length > 0;
    byId("Status").textContent = terms.length > 0 ? summary(matches) : "";
  };

  function showSoon() {
    timer ||= window.setTimeout(show, 80);
  }

  query.addEventListener("focus", loadIndex);
  query.addEventListener("input", () => {
    // The address keeps the query, for Back and for sharing.
    history.replaceState(null, "", `#${new URLSearchParams({ q: query.value })}`);
    limit = SYSTEMS_AT_ONCE;
    loadIndex();
    showSoon();
  });
  more.addEventListener("click", () => {
    const next = limit;
    limit += SYSTEMS_AT_ONCE;
    show();
    list.children[next]?.querySelector("a")?.focus();
  });

  Object.assign(window, { aasIndex: receive });
  byId("Search").hidden = false;
  query.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  if (query.value) loadIndex();
})();
