// How a preview looks: the reference bar, the budget meter and the colours behind the text.

import { element, icon } from "./dom.js";
import { say } from "./words.js";

/** @import { Preview, Source } from "./types.js" */

// A glob can bring hundreds of sources. The rest are one click away.
const FIRST_SHOWN = 8;
export const PROBLEMS = ["refused", "dropped", "cut"];

/** @param {Source} source */
export function label(source) {
  const slash = source.kind === "directory" && !source.target.endsWith("/") ? "/" : "";
  return source.target + slash + (source.selector ?? "");
}

/** Its status, unless it is simply whole, and its cost. @param {Source} source @param {string} lang */
export function standing(source, lang) {
  const status = source.status !== "whole" && say(lang, source.reason === "unchanged" ? "unchanged" : source.status);
  return [status, source.tokens && say(lang, "tokens", source.tokens)].filter(Boolean).join(" · ");
}

/** @param {Preview} preview @param {string} lang */
export function cost({ budget }, lang) {
  return say(lang, budget.counter === "chars" ? "costInChars" : "cost", budget.used, budget.limit);
}

export class References {
  bar = element("ul", { class: "bar", hidden: true });
  meter = element("div", { class: "meter", hidden: true });
  #progress = element("output", {});
  #showsAll = false;
  #open;
  #remove;

  /** @param {(index: number) => void} open @param {(index: number) => void} remove */
  constructor(open, remove) {
    this.#open = open;
    this.#remove = remove;
  }

  /** @param {Preview} preview @param {string} lang */
  show(preview, lang) {
    const { sources, budget } = preview;
    const chips = sources.flatMap((source, index) => {
      const isShown = this.#showsAll || index < FIRST_SHOWN || source.tier === "named";
      return isShown ? [this.#chip(source, index, lang)] : [];
    });
    const showAll = () => {
      this.#showsAll = true;
      this.show(preview, lang);
      this.bar.querySelectorAll("button")[2 * FIRST_SHOWN]?.focus();
    };
    const more = sources.length - chips.length;
    if (more) chips.push(element("li", {}, element("button", { click: showAll }, say(lang, "more", more))));
    for (const { text, message } of preview.mentions)
      if (message) chips.push(element("li", { class: "aside" }, element("bdi", {}, text), message));
    for (const warning of preview.warnings ?? []) chips.push(element("li", { class: "aside warning" }, warning));
    this.#showsAll &&= sources.length > FIRST_SHOWN;
    this.bar.hidden = !chips.length;
    this.bar.setAttribute("aria-label", say(lang, "references"));
    this.bar.replaceChildren(...chips);

    const segments = sources
      .filter((source) => source.tokens)
      .map((source) => {
        const segment = element("span", {
          "data-status": source.status,
          title: `${label(source)} · ${standing(source, lang)}`,
        });
        segment.style.width = `${((100 * source.tokens) / preview.tokens) * (budget.used / budget.limit)}%`;
        return segment;
      });
    this.meter.hidden = !preview.enabled;
    this.meter.replaceChildren(
      element("div", { class: "track", "aria-hidden": "true" }, ...segments),
      cost(preview, lang),
      this.#progress,
    );
  }

  /** @param {{done: number, total: number} | null} progress @param {string} lang */
  showProgress(progress, lang) {
    this.#progress.textContent = progress ? ` · ${say(lang, "indexing", progress.done, progress.total)}` : "";
  }

  /** @param {Source} source @param {number} index @param {string} lang */
  #chip(source, index, lang) {
    const name = label(source);
    return element(
      "li",
      { "data-status": source.status },
      element(
        "button",
        { class: "open", title: [name, source.message].filter(Boolean).join("\n"), click: () => this.#open(index) },
        icon(source.kind, source.target),
        element("span", { class: "label" }, element("bdi", {}, name)),
        element("span", { class: "standing" }, standing(source, lang)),
      ),
      element(
        "button",
        { class: "remove", "aria-label": say(lang, "remove", name), click: () => this.#remove(index) },
        icon("close"),
      ),
    );
  }
}

/** The text, with its mentions marked. The preview may be a few keys old. @param {string} text @param {Preview | null} preview */
export function backdrop(text, preview) {
  if (!preview?.mentions.length) return [text];
  const letters = [...text];
  const parts = [];
  let done = 0;
  for (const mention of preview.mentions) {
    const [start, end] = mention.span;
    if (!mention.sources.length || letters.slice(start, end).join("") !== mention.text) continue;
    const status = preview.sources[mention.sources[0]].status;
    parts.push(letters.slice(done, start).join(""), element("mark", { "data-status": status }, mention.text));
    done = end;
  }
  return [...parts, letters.slice(done).join("")];
}
