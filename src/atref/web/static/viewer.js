// The dialog that shows what the model gets for one source: as a listing, and on request exactly as it is sent.

import { element, icon } from "./dom.js";
import { label, standing, tone } from "./standing.js";
import { say } from "./words.js";

/** @import { Content, Row } from "./types.js" */

/** `line` is brought into view. @param {ParentNode} parent @param {Content} shown @param {string} lang @param {{caption?: string, line?: number}} options */
export function view(parent, shown, lang, { caption = "modelGets", line = 0 } = {}) {
  const { source, content, image, rows, snapshot_turn, is_unsent } = shown;
  const text = element("pre", {
    tabindex: "0",
    role: "region",
    "aria-label": say(lang, is_unsent ? "asNow" : caption),
  });
  /** @type {HTMLButtonElement} */
  const raw = element("button", { class: "raw", hidden: !rows.length, click: () => show(raw.ariaPressed !== "true") });
  raw.append(say(lang, "rawText"));
  const show = (/** @type {boolean} */ isRaw) => {
    raw.ariaPressed = String(isRaw);
    text.replaceChildren(isRaw ? content || say(lang, "nothingSent") : listing(rows, line));
    if (image) text.append(element("img", { src: image, alt: label(source) }));
  };
  const close = element(
    "button",
    { class: "remove", autofocus: true, "aria-label": say(lang, "close"), click: () => dialog.close() },
    icon("close"),
  );
  const status = is_unsent && content ? say(lang, "asNow") : standing(source, lang);
  const facts = [status, source.message, snapshot_turn && say(lang, "snapshotOf", snapshot_turn)];
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    {
      "aria-labelledby": "viewed",
      close: () => dialog.remove(),
      click: (event) => event.target === dialog && dialog.close(),
    },
    element("div", { class: "heading" }, element("h2", { id: "viewed" }, label(source)), raw, close),
    element("p", { "data-tone": tone([source], "reference") }, facts.filter(Boolean).join(" · ")),
    text,
  );
  show(!rows.length);
  parent.append(dialog);
  dialog.showModal();
  text.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
}

/** A number is no part of the text, so that it is not copied. @param {Row[]} rows @param {number} line */
function listing(rows, line) {
  const code = element("code", { class: rows.some((row) => row.number) && "numbered" });
  for (const { number, pieces } of rows) {
    const row = element("span", { "data-number": String(number ?? ""), "aria-current": number === line && "true" });
    for (const { tag, look, text = "" } of pieces) {
      row.append(tag || look ? element(tag ? "mark" : "span", { "data-look": look || false }, text) : text);
    }
    row.append("\n");
    code.append(row);
  }
  return code;
}
