// The listbox behind @. It shows what the server ranked, and ranks nothing itself.

import { element, icon } from "./dom.js";
import { say } from "./words.js";

/** @import { Choice, Completion, Match } from "./types.js" */

export class Menu {
  /** @type {Completion | null} */
  completion = null;
  #selected = 0;
  #hasMoved = false;
  #lang = "";
  #list = element("ul", { role: "listbox", id: "menu", tabindex: "0" });
  #state = element("span");
  #enter = element("b");
  #keys = element("span", { class: "keys" });
  // Pressing on the menu must not take the caret out of the textarea.
  node = element(
    "div",
    { class: "menu", popover: "manual", mousedown: (event) => event.preventDefault() },
    this.#list,
    element("p", { class: "note" }, this.#state, this.#enter, this.#keys),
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

  /** Otherwise Enter sends. */
  get enterAccepts() {
    return Boolean(this.choice && (this.#hasMoved || this.completion?.enter_accepts));
  }

  /**
   * @param {Completion | null} completion @param {string} lang
   * @param {boolean} hasStepped whether a step into a folder led here, which is a move in the menu
   * @param {() => void} place is called before the rows change, when measuring the page costs least
   */
  show(completion, lang, hasStepped, place) {
    const isSameQuery = Boolean(completion) && completion?.query === this.completion?.query;
    const stays = isSameQuery && this.#hasMoved ? this.choice?.match.path : null;
    const choices = completion?.choices ?? [];
    [this.completion, this.#lang, this.#hasMoved] = [completion, lang, hasStepped || Boolean(stays)];
    this.#selected = Math.max(
      0,
      choices.findIndex((choice) => choice.match.path === stays),
    );
    place();
    this.#list.scrollTop = 0;
    if (this.node.isConnected) this.node.togglePopover(Boolean(completion));
    this.#list.hidden = !choices.length;
    this.#list.setAttribute("aria-label", say(lang, "files"));
    this.#list.replaceChildren(...choices.map((choice, index) => this.#option(choice, index)));
    const state = completion && stateOf(completion);
    this.#state.textContent = state ? say(lang, state) : "";
    this.#keys.textContent = state ? "" : say(lang, "keys");
    this.move(0);
    const told = [say(lang, state || "matches", choices.length), this.#enter.textContent].filter(Boolean);
    this.status.textContent = completion ? told.join(" · ") : "";
  }

  /** @param {number} step */
  move(step) {
    this.#hasMoved ||= step !== 0;
    const options = this.#list.children;
    options[this.#selected]?.setAttribute("aria-selected", "false");
    this.#selected = (this.#selected + step + options.length) % options.length || 0;
    const option = options[this.#selected];
    option?.setAttribute("aria-selected", "true");
    this.node.classList.toggle("sends", !this.enterAccepts);
    this.#enter.textContent = option ? say(this.#lang, this.enterAccepts ? "enterPicks" : "enterSends") : "";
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

/** @param {Completion} completion */
function stateOf({ building, truncated, choices }) {
  if (building) return "building";
  if (truncated) return "capped";
  return choices.length ? "" : "noMatches";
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
  return form.startsWith("git:") ? "git" : ({ "#": "symbol", codebase: "glob" }[form] ?? form.replace(/:$/, ""));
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
