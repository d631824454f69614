// What the scripts of all pages share. None of them is needed for reading.

"use strict";

/* exported byId, element, counted, address, fold, marksIn */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

const counted = (/** @type {number} */ count, /** @type {string} */ noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

// A view is kept in the query, which a link within the page leaves alone. The reader's place in it
// is kept in the history, for Back.
const address = (() => {
  /** @type {((view: URLSearchParams) => void)[]} */
  const listeners = [];
  let known = "";

  /** @returns {boolean} whether the view has changed */
  function read() {
    // Addresses that were shared earlier have the view in their fragment.
    if (location.hash.includes("=")) history.replaceState(null, "", `?${location.hash.slice(1)}`);

    const hasChanged = location.search !== known;
    known = location.search;
    return hasChanged;
  }

  read();
  window.addEventListener("popstate", () => {
    if (read()) for (const listener of listeners) listener(new URLSearchParams(known));
  });

  return {
    /** @param {(view: URLSearchParams) => void} listener called now, and with each view that is pasted or gone back to */
    follow(listener) {
      listeners.push(listener);
      listener(new URLSearchParams(known));
    },

    /** @param {Record<string, string | string[]>} changes */
    update(changes) {
      const view = new URLSearchParams(known);
      for (const [key, values] of Object.entries(changes)) {
        view.delete(key);
        for (const value of [values].flat()) if (value) view.append(key, value);
      }
      history.replaceState(null, "", String(view) ? `?${view}` : location.pathname);
      known = location.search;
    },

    /** @param {() => object} place what `history.state` is to hold when the reader comes back */
    keepPlace(place) {
      const keep = () => history.replaceState(place(), "");
      document.addEventListener("click", keep, true);
      document.addEventListener("scrollend", keep, true);
    },
  };
})();

/**
 * Text as it is searched: without case and accents, with plain quotation marks, and with a space for
 * whatever joins two words.
 * @param {string} text
 */
function fold(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{Diacritic}(?<=\p{Mark})/gu, "")
    .replace(/[‘’‚‛ʼ]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/ς/g, "σ")
    .replace(/[\s_‐-—-]/g, " ");
}

/**
 * Where folded `terms` stand in `text`, in order, and which term each is.
 * @param {string} text
 * @param {string[]} terms
 * @returns {{start: number, end: number, term: number}[]}
 */
function marksIn(text, terms) {
  let folded = "";
  const offsets = [];
  let offset = 0;
  for (const character of text) {
    folded += fold(character);
    while (offsets.length < folded.length) offsets.push(offset);
    offset += character.length;
  }
  offsets.push(offset);

  const marks = [];
  for (const [term, words] of terms.entries()) {
    const pattern = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ +/g, " +");
    for (const { index, 0: found } of pattern ? folded.matchAll(new RegExp(pattern, "g")) : []) {
      marks.push({ start: offsets[index], end: offsets[index + found.length], term });
    }
  }

  let done = 0;
  const isApart = (/** @type {{start: number, end: number}} */ mark) => {
    if (mark.start < done) return false;
    done = mark.end;
    return true;
  };
  return marks.sort((a, b) => a.start - b.start || b.end - a.end).filter(isApart);
}
