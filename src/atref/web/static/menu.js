// The listbox behind @. It shows what the server ranked, and ranks nothing itself.

import { element, icon } from "./dom.js";
import { say } from "./words.js";

/** @import { Choice, Completion, Match } from "./types.js" */

// With less room above the box than this, in pixels, the menu opens below it.
const ROOM_ABOVE = 240;

export class Menu {
  /** @type {Completion | null} */
  completion = null;
  #selected = 0;
  #list = element("ul", { role: "listbox", id: "menu", tabindex: "0" });
  #note = element("p", { class: "note" });
  // Pressing on the menu must not take the caret out of the textarea.
  node = element(
    "div",
    { class: "menu", hidden: true, mousedown: (event) => event.preventDefault() },
    this.#list,
    this.#note,
  );
  status = element("p", { class: "unseen", role: "status" });
  #area;
  #pick;

  /** @param {HTMLTextAreaElement} area @param {(choice: Choice) => void} pick */
  constructor(area, pick) {
    this.#area = area;
    this.#pick = pick;
  }

  get choice() {
    return this.completion?.choices[this.#selected];
  }

  /** @param {Completion | null} completion @param {string} lang */
  show(completion, lang) {
    const stays = completion?.query === this.completion?.query && this.#selected > 0 ? this.choice?.match.path : null;
    const choices = completion?.choices ?? [];
    // Measuring forces a layout, so the side is chosen once, as the menu opens.
    if (!this.completion) this.node.classList.toggle("below", this.#area.getBoundingClientRect().top < ROOM_ABOVE);
    this.completion = completion;
    this.#selected = Math.max(
      0,
      choices.findIndex((choice) => choice.match.path === stays),
    );
    this.node.hidden = !completion;
    this.#list.hidden = !choices.length;
    this.#list.setAttribute("aria-label", say(lang, "files"));
    this.#list.replaceChildren(...choices.map((choice, index) => this.#option(choice, index)));
    const state = completion?.building
      ? "building"
      : completion?.truncated
        ? "capped"
        : choices.length
          ? ""
          : "noMatches";
    this.#note.textContent = say(lang, state || "keys");
    this.#note.classList.toggle("keys", !state);
    this.status.textContent = completion ? say(lang, state || "matches", choices.length) : "";
    this.#list.scrollTop = 0;
    this.move(0);
  }

  /** @param {number} step */
  move(step) {
    const options = this.#list.children;
    options[this.#selected]?.setAttribute("aria-selected", "false");
    this.#selected = (this.#selected + step + options.length) % options.length || 0;
    const option = options[this.#selected];
    option?.setAttribute("aria-selected", "true");
    if (step || this.#selected) option?.scrollIntoView({ block: "nearest" });
    if (option) this.#area.setAttribute("aria-activedescendant", option.id);
    else this.#area.removeAttribute("aria-activedescendant");
  }

  /** @param {Choice} choice @param {number} index */
  #option(choice, index) {
    const { match } = choice;
    const letters = [...match.path];
    const cut = nameStart(match, letters) - 1;
    return element(
      "li",
      { role: "option", id: `option-${index}`, "aria-selected": "false", click: () => this.#pick(choice) },
      icon(match.kind === "form" ? formIcon(match.path) : match.kind, match.path),
      element(
        "span",
        { class: "name" },
        ...marked(match, letters, cut + 1, letters.length),
        match.kind === "directory" && "/",
      ),
      Boolean(choice.detail) && element("span", { class: "detail" }, choice.detail),
      cut > 0 && element("span", { class: "folder" }, ...marked(match, letters, 0, cut)),
    );
  }
}

/** A symbol's name follows the first sigil after its file's folder. @param {Match} match @param {string[]} letters */
function nameStart(match, letters) {
  if (match.kind === "form") return 0;
  const file = letters.lastIndexOf("/") + 1;
  if (match.kind !== "symbol") return file;
  const sigil = letters.findIndex((letter, at) => at > file && (letter === "#" || letter + letters[at - 1] === "::"));
  return sigil + 1;
}

/** @param {string} form */
function formIcon(form) {
  return form.startsWith("git:") ? "git" : ({ "#": "symbol", codebase: "glob" }[form] ?? form);
}

/** @param {Match} match @param {string[]} letters @param {number} start @param {number} end */
function marked(match, letters, start, end) {
  const parts = [];
  for (let from = start, to = start + 1; from < end; to++) {
    const isMatch = match.positions.includes(from);
    if (to < end && match.positions.includes(to) === isMatch) continue;
    const text = letters.slice(from, to).join("");
    parts.push(isMatch ? element("mark", {}, text) : text);
    from = to;
  }
  return parts;
}
