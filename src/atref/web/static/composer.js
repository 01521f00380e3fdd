// <atref-composer>: joins the textarea, the menu and the references. It holds no grammar: the server gives spans and edits.

import { Api, Latest } from "./api.js";
import { element } from "./dom.js";
import { Field } from "./field.js";
import { Menu } from "./menu.js";
import { backdrop, References } from "./references.js";
import { view } from "./viewer.js";
import { say } from "./words.js";

/** @import { Completion, Draft, Edit, Preview, Span } from "./types.js" */
/** @typedef {{text: string, pasted: Span[]}} Kept */

const PAUSE_BEFORE_PREVIEW_MS = 120;
const PROGRESS_EVERY_MS = 700;
const POLL_MS = 150;

export class AtrefComposer extends HTMLElement {
  static observedAttributes = ["api", "workspace", "token", "conversation", "lang", "placeholder"];

  #root = this.attachShadow({ mode: "open", delegatesFocus: true });
  #area = element("textarea", { rows: "1", "aria-autocomplete": "list", "aria-controls": "menu", part: "textarea" });
  #backdrop = element("div", { class: "backdrop", "aria-hidden": "true" });
  #button = element("button", {
    class: "send",
    part: "send",
    click: () => (this.#turn ? this.#turn.abort() : this.#send()),
  });
  #problem = element("p", { class: "problem", role: "alert" });
  #field = new Field(this.#area);
  #menu = new Menu(this.#area, (choice) => this.#whenSettled(() => this.#pick(choice.match.path)));
  #references = new References(
    (index) => this.#open(index),
    (index) => this.#remove(index),
  );
  #completing = new Latest();
  #previewing = new Latest();
  #settled = Promise.resolve();
  // The text and cursor that the server was last asked about, and those that the menu shows.
  #asked = "";
  #answered = "";
  /** Where the mention starts whose menu was closed with Esc. */
  #dismissed = -1;
  /** @type {Preview | null} */
  #preview = null;
  #previewed = "";
  #timer = 0;
  /** @type {AbortController | null} */
  #turn = null;
  /** @type {Kept | null} A draft that is being sent. */
  #held = null;

  constructor() {
    super();
    const { bar, meter } = this.#references;
    const text = element("div", { class: "scroller" }, element("div", { class: "text" }, this.#backdrop, this.#area));
    const foot = element(
      "div",
      { class: "foot" },
      meter,
      element("div", { class: "actions" }, element("slot"), this.#button),
    );
    this.#root.append(
      element("link", { rel: "stylesheet", href: new URL("composer.css", import.meta.url).href }),
      element("div", { class: "box", part: "box" }, text, foot),
      this.#menu.node,
      bar,
      this.#problem,
      this.#menu.status,
    );
    // Edits of ours place the cursor after the input event, so look only once they are done.
    this.#area.addEventListener("input", () => queueMicrotask(() => this.#edited()));
    for (const name of ["keyup", "click", "focus"]) this.#area.addEventListener(name, () => this.#complete());
    this.#area.addEventListener("blur", () => this.#closeMenu());
    this.#area.addEventListener("keydown", (event) => this.#key(event));
  }

  connectedCallback() {
    const kept = JSON.parse(this.#storage((storage, key) => storage.getItem(key)) ?? "null");
    if (kept) this.#field.set(kept.text, kept.pasted);
    this.refresh();
  }

  attributeChangedCallback() {
    if (this.isConnected) queueMicrotask(() => this.refresh());
  }

  get value() {
    return this.#field.text;
  }

  set value(text) {
    this.#field.set(text, []);
    this.#edited();
  }

  /** The body for the server's `expand` and `chat` routes. @returns {Draft} */
  get draft() {
    return { text: this.value, pasted: this.#field.pasted, conversation: this.getAttribute("conversation") };
  }

  /** Asks the server again, after its settings or its files changed. */
  refresh() {
    this.#area.setAttribute("aria-label", say(this.#lang, "message"));
    this.#area.placeholder = this.getAttribute("placeholder") ?? say(this.#lang, "placeholder");
    this.#button.textContent = say(this.#lang, this.#turn ? "stop" : "send");
    this.#asked = "";
    this.#edited(0);
  }

  get #state() {
    return `${this.#field.cursor} ${this.value}`;
  }

  get #lang() {
    return this.closest("[lang]")?.getAttribute("lang") ?? navigator.language;
  }

  get #api() {
    const base = this.getAttribute("api") ?? new URL("../api", import.meta.url).href;
    const workspace = encodeURIComponent(this.getAttribute("workspace") ?? "default");
    return new Api(`${base.replace(/\/$/, "")}/${workspace}`, this.getAttribute("token"), this.#lang);
  }

  #edited(pause = PAUSE_BEFORE_PREVIEW_MS) {
    this.#storage((storage, key) => storage.setItem(key, JSON.stringify(this.#withHeld())));
    this.#paint();
    this.#complete();
    this.#previewing.cancel();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#isHalfTyped() || this.#askPreview(), pause);
  }

  #paint() {
    this.#backdrop.replaceChildren(...backdrop(this.value, this.#preview), "\n");
  }

  /** A name that is still being picked is a miss, and not worth showing as one. */
  #isHalfTyped() {
    const { choices = [], query } = this.#menu.completion ?? {};
    return choices.length > 0 && choices.every((choice) => choice.match.path !== query);
  }

  #askPreview() {
    const { draft } = this;
    const show = (/** @type {Preview} */ preview) => {
      [this.#preview, this.#previewed] = [preview, draft.text];
      this.#problem.textContent = "";
      this.#references.show(preview, this.#lang);
      this.#paint();
      this.#fire("preview", preview);
    };
    return this.#previewing.run(
      (signal) => this.#withProgress(this.#api.json("preview", draft, { signal })),
      show,
      (error) => this.#fail(error),
    );
  }

  /** A first question about a large tree waits for its index. @template T @param {Promise<T>} work */
  async #withProgress(work) {
    const timer = setInterval(async () => {
      const progress = await this.#api.json("indexing").catch(() => null);
      if (isWaiting) this.#references.showProgress(progress, this.#lang);
    }, PROGRESS_EVERY_MS);
    let isWaiting = true;
    try {
      return await work;
    } finally {
      isWaiting = false;
      clearInterval(timer);
      this.#references.showProgress(null, this.#lang);
    }
  }

  #complete() {
    const { cursor } = this.#field;
    if (cursor === null || this.#root.activeElement !== this.#area) return this.#closeMenu();
    const caret = { ...this.draft, cursor };
    if (this.#asked === this.#state) return;
    this.#asked = this.#state;
    const show = (/** @type {Completion | null} */ completion) => {
      this.#answered = this.#asked;
      if (completion?.span[0] !== this.#dismissed) this.#dismissed = -1;
      this.#showMenu(this.#dismissed < 0 ? completion : null);
      if (completion?.building)
        setTimeout(() => this.#menu.completion === completion && this.#completeAgain(), POLL_MS);
    };
    this.#settled = this.#completing.run(
      (signal) => this.#api.json("complete", caret, { signal }),
      show,
      () => this.#showMenu(null),
    );
  }

  #completeAgain() {
    this.#asked = "";
    this.#complete();
  }

  /** @param {Completion | null} completion */
  #showMenu(completion) {
    const wasHalfTyped = this.#isHalfTyped();
    if (completion || this.#menu.completion) this.#menu.show(completion, this.#lang);
    if (wasHalfTyped && !this.#isHalfTyped()) this.#askPreview();
  }

  #closeMenu() {
    this.#completing.cancel();
    this.#asked = "";
    this.#showMenu(null);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    // Safari ends a composition before the keydown of the Enter that ended it, and marks that key with 229.
    if (event.isComposing || event.keyCode === 229 || event.shiftKey || event.altKey) return;
    const { key } = event;
    const { choice, completion } = this.#menu;
    if (event.ctrlKey || event.metaKey) {
      if (key !== "Enter") return;
      this.#send();
    } else if (key === "Enter" || (key === "Tab" && choice)) {
      this.#whenSettled(() =>
        this.#menu.choice ? this.#apply(this.#menu.choice.accept) : key === "Enter" && this.#send(),
      );
    } else if (key === "ArrowRight" && choice?.step && this.#mayBeAtEnd()) {
      this.#whenSettled(() => this.#menu.completion?.at_end && this.#apply(this.#menu.choice?.step));
    } else if ((key === "ArrowDown" || key === "ArrowUp") && choice) {
      this.#menu.move(key === "ArrowDown" ? 1 : -1);
    } else if (key === "Escape" && completion) {
      this.#dismissed = completion.span[0];
      this.#showMenu(null);
    } else return;
    event.preventDefault();
  }

  /** While the menu is a key behind, the right arrow is ours only where it has nothing else to do. */
  #mayBeAtEnd() {
    if (this.#answered === this.#state) return this.#menu.completion?.at_end;
    return this.#area.selectionStart === this.value.length;
  }

  /** An edit fits only the text that it was made for, so a key waits for the answer about the text as it is. @param {() => unknown} act */
  async #whenSettled(act) {
    this.#complete();
    const { value } = this;
    for (let awaited = null; awaited !== this.#settled; await awaited) awaited = this.#settled;
    if (this.value === value) act();
  }

  /** @param {string} path */
  #pick(path) {
    this.#apply(this.#menu.completion?.choices.find((choice) => choice.match.path === path)?.accept);
  }

  /** @param {Edit | null | undefined} edit */
  #apply(edit) {
    if (edit) this.#field.apply(edit);
  }

  /** @param {number} index */
  async #open(index) {
    const preview = this.#preview;
    if (!preview || !this.#fire("open", preview.sources[index])) return;
    const mention = preview.mentions.findIndex((one) => one.sources.includes(index));
    const pointer = { ...this.draft, mention, target: preview.sources[index].target };
    await this.#api.json("source", pointer).then(
      (shown) => view(this.#root, shown, this.#lang),
      (error) => this.#fail(error),
    );
  }

  /** @param {number} index */
  async #remove(index) {
    const source = this.#preview?.sources[index];
    if (this.#previewed !== this.value) await this.#askPreview();
    if (!this.#preview || this.#previewed !== this.value) return;
    const { mentions, sources } = this.#preview;
    const isIt = (/** @type {number} */ other) =>
      sources[other].target === source?.target && sources[other].selector === source.selector;
    for (const { span } of mentions.filter((mention) => mention.sources.some(isIt)).reverse()) {
      const letters = [...this.value];
      const [start, end] = span;
      const hasSpareSpace = letters[end] === " " && (letters[start - 1] ?? " ") === " ";
      this.#field.apply({ start, end: end + Number(hasSpareSpace), text: "", cursor: start });
    }
  }

  async #send() {
    if (this.#turn || !this.value.trim()) return;
    const [draft, turn] = [this.draft, new AbortController()];
    /** @type {Promise<unknown>[]} */
    const work = [];
    this.#fire("send", {
      draft,
      signal: turn.signal,
      waitUntil: (/** @type {Promise<unknown>} */ promise) => work.push(promise),
    });
    if (!work.length) return;
    [this.#turn, this.#held] = [turn, draft];
    this.#field.set("", []);
    this.refresh();
    await this.#withProgress(Promise.all(work)).catch(() => {
      const { text, pasted } = this.#withHeld();
      this.#field.set(text, pasted);
    });
    this.#turn = this.#held = null;
    this.refresh();
  }

  /** The draft that is being sent, and whatever has been typed since. @returns {Kept} */
  #withHeld() {
    const { text, pasted } = this.draft;
    if (!this.#held) return { text, pasted };
    const shift = [...this.#held.text].length + 1;
    const moved = pasted.map(([start, end]) => /** @type {Span} */ ([start + shift, end + shift]));
    return { text: this.#held.text + (text && `\n${text}`), pasted: [...this.#held.pasted, ...moved] };
  }

  /** @template T @param {(storage: Storage, key: string) => T} use */
  #storage(use) {
    const key = this.getAttribute("storage-key");
    try {
      return key ? use(sessionStorage, key) : undefined;
    } catch {
      // Storage is full or forbidden. Typing must go on.
    }
  }

  /** @param {Error} error */
  #fail(error) {
    this.#problem.textContent = error.message;
  }

  /** @param {string} name @param {object} detail */
  #fire(name, detail) {
    return this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, cancelable: name === "open" }));
  }
}

customElements.define("atref-composer", AtrefComposer);
