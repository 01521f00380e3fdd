// When the menu is open, and what the keys do then. Only typing opens it.

import { Latest } from "./api.js";
import { Menu } from "./menu.js";
import { letterBefore, place } from "./placement.js";

/** @import { Field } from "./field.js" */
/** @import { Choice, Completion, Owner } from "./types.js" */

const POLL_MS = 150;
// The server reads no mention of over 4,096 code points, and each may take two units.
const LONGEST_MENTION = 8200;

export class Picker {
  #field;
  #mirror;
  #owner;
  #onChange;
  #completing = new Latest();
  #settled = Promise.resolve();
  /** @type {Promise<void> | null} The last key that waits for an answer. */
  #waiting = null;
  // States of the text and the cursor: after the last key that typed, after a step into a folder, the one that the
  // server was last asked about, and the one that the menu shows.
  #typed = "";
  #stepped = "";
  #asked = "";
  #answered = "";
  // Where the cursor was after the last key that typed. What follows is the next word, and no part of the name.
  #typedAt = 0;
  // Where the mention starts whose menu is open, and the one whose menu was closed with Esc.
  #openAt = -1;
  #dismissedAt = -1;

  /** @param {Field} field @param {HTMLElement} mirror @param {Owner} owner @param {() => void} onChange is told when a name stops being half typed */
  constructor(field, mirror, owner, onChange) {
    this.#field = field;
    this.#mirror = mirror;
    this.#owner = owner;
    this.#onChange = onChange;
    this.menu = new Menu(field.area, (choice) => this.#whenSettled(() => this.#pick(choice)));
    for (const name of ["keyup", "click"]) field.area.addEventListener(name, () => this.#caretMoved());
    field.area.addEventListener("blur", () => (this.#waiting ? this.#waiting.then(() => this.close()) : this.close()));
  }

  /** The span of a name that is still being picked. It is a miss, and not worth showing as one. */
  get halfTyped() {
    const { completion } = this.menu;
    return completion?.enter_accepts ? completion.span : null;
  }

  edited() {
    if (!this.#field.wasTyped) return this.close();
    [this.#typed, this.#typedAt] = [this.#state, this.#field.cursor ?? 0];
    this.#ask();
  }

  close() {
    this.#completing.cancel();
    [this.#typed, this.#asked, this.#openAt] = ["", "", -1];
    this.#show(null);
  }

  place() {
    const { completion } = this.menu;
    if (!completion) return;
    const line = letterBefore(this.#mirror, this.#field.area.selectionStart);
    const sign = letterBefore(this.#mirror, this.#field.units(completion.span[0]) + 1);
    place(this.menu.node, line, sign.left, this.#mirror.getBoundingClientRect());
  }

  /** Returns whether the key was taken. @param {string} key @param {() => void} send */
  press(key, send) {
    const { choice, completion } = this.menu;
    if (key === "Enter") {
      this.#whenSettled(() => (this.menu.enterAccepts ? this.#accept(this.menu.choice) : send()));
    } else if (key === "Tab" && (choice || this.#isAwaitingAMention())) {
      this.#whenSettled(() => this.#accept(this.menu.choice));
    } else if (key === "ArrowRight" && choice?.step && this.#mayBeAtEnd()) {
      this.#whenSettled(() => this.menu.completion?.at_end && this.#step(this.menu.choice));
    } else if ((key === "ArrowDown" || key === "ArrowUp") && choice && this.#isForThisCaret()) {
      const move = () => this.menu.move(key === "ArrowDown" ? 1 : -1);
      if (this.#answered === this.#state) move();
      else this.#whenSettled(move);
    } else if (key === "Escape" && (completion || this.#isAwaitingAMention())) {
      if (completion && !this.#waiting) this.#dismiss();
      else this.#whenSettled(() => this.#dismiss());
    } else return false;
    return true;
  }

  get #state() {
    return `${this.#field.cursor} ${this.#field.text}`;
  }

  #caretMoved() {
    if (this.#asked === this.#state) return;
    if (!this.#mayBeInAMention()) return this.#ask();
    this.#settled = this.#settled.then(() => {
      if (this.#openAt >= 0 && this.#asked !== this.#state) this.#ask();
    });
  }

  #ask() {
    const { cursor } = this.#field;
    this.#asked = this.#state;
    if (cursor === null) {
      this.#completing.cancel();
      return this.#show(null);
    }
    if (!this.#mayBeInAMention()) {
      this.#completing.cancel();
      this.#settled = Promise.resolve();
      return this.#answer(null);
    }
    const draft = this.#owner.draft();
    const passed = this.#typed ? [...draft.text].slice(this.#typedAt, cursor).join("") : "";
    // One → into the next word is a slip, which leaves the menu as it was.
    if (passed && !/^[\p{L}\p{N}]$/u.test(passed)) return this.close();
    const caret = { ...draft, cursor: passed ? this.#typedAt : cursor };
    this.#settled = this.#completing.run(
      (signal) => this.#owner.api().json("complete", caret, { signal }),
      (completion) => this.#answer(completion),
      () => this.close(),
    );
  }

  /** @param {Completion | null} completion */
  #answer(completion) {
    const start = completion?.span[0] ?? -1;
    this.#answered = this.#asked;
    if (start !== this.#dismissedAt) this.#dismissedAt = -1;
    const isOpen = completion && this.#dismissedAt < 0 && (this.#answered === this.#typed || start === this.#openAt);
    this.#openAt = isOpen ? start : -1;
    this.#show(isOpen ? completion : null);
    if (isOpen && completion.building) setTimeout(() => this.menu.completion === completion && this.#ask(), POLL_MS);
  }

  /** @param {Completion | null} completion */
  #show(completion) {
    if (!completion && !this.menu.completion) return;
    const wasHalfTyped = this.halfTyped;
    this.menu.show(completion, this.#owner.lang(), this.#answered === this.#stepped, () => this.place());
    if (wasHalfTyped && !this.halfTyped) this.#onChange();
  }

  #dismiss() {
    const { completion } = this.menu;
    if (!completion) return;
    this.close();
    this.#dismissedAt = completion.span[0];
  }

  /** Where the caret cannot be, the menu closes at once and no key waits for the server. This is wider than the grammar:
   * a mention ends at a space, unless that is escaped or a quote came before it. */
  #mayBeInAMention() {
    const { value, selectionEnd } = this.#field.area;
    const before = value.slice(Math.max(0, selectionEnd - LONGEST_MENTION), selectionEnd);
    const line = before.slice(before.lastIndexOf("\n") + 1).replaceAll("\\ ", "");
    return /[@＠][^ @＠]*(?:$|["'“])/.test(line);
  }

  /** A menu that is behind because the caret has moved is about another place, and may be about to close. */
  #isForThisCaret() {
    return this.#answered === this.#state || this.#typed === this.#state;
  }

  /** A quick typist's Tab comes before the menu does, and must not leave the box. */
  #isAwaitingAMention() {
    const { area } = this.#field;
    const isAwaited = this.#typed === this.#state && this.#answered !== this.#state && this.#dismissedAt < 0;
    return isAwaited && /[@＠]\S*$/.test(area.value.slice(Math.max(0, area.selectionStart - 200), area.selectionStart));
  }

  /** While the menu is a key behind, the right arrow is ours only where it has nothing else to do. */
  #mayBeAtEnd() {
    const next = this.#field.text.charAt(this.#field.area.selectionStart);
    if (this.#answered !== this.#state) return !next;
    // The server takes the `r` of `@s|r` for the next word. So it is if the `s` was just typed, but not if the caret went back.
    return this.menu.completion?.at_end && (this.#typed === this.#state || !/[^\s"]/.test(next));
  }

  /** An edit fits only the text and the caret that it was made for, so a key waits for the answer about those.
   * If either has changed by then, the key does nothing. @param {() => unknown} act */
  #whenSettled(act) {
    this.#caretMoved();
    const state = this.#state;
    const waiting = this.#lastAnswer(this.#waiting).then(() => {
      if (this.#waiting === waiting) this.#waiting = null;
      if (this.#state === state) act();
    });
    this.#waiting = waiting;
  }

  /** Keys act in the order in which they were pressed. @param {Promise<void> | null} earlierKey */
  async #lastAnswer(earlierKey) {
    if (earlierKey) await earlierKey;
    for (let awaited = null; awaited !== this.#settled; await awaited) awaited = this.#settled;
  }

  /** The row that was clicked may be from an earlier answer. @param {Choice} clicked */
  #pick(clicked) {
    this.#accept(this.menu.completion?.choices.find((choice) => choice.match.path === clicked.match.path));
  }

  /** @param {Choice | undefined} choice */
  #accept(choice) {
    const needsMore = choice?.step?.cursor === choice?.accept.cursor;
    if (choice) this.#field.apply(choice.accept, needsMore);
  }

  /** @param {Choice | undefined} choice */
  #step(choice) {
    if (!choice?.step) return;
    this.#field.apply(choice.step, true);
    this.#stepped = this.#state;
  }
}
