// What the page shows when the server will not talk to it.

import { element } from "./dom.js";
import { say } from "./words.js";

/** The tab's drafts are left as they are, and shown so that they can be taken to another. @param {Error & {status?: number, lang?: string | null}} error */
export function showLocked(error) {
  const lang = error.lang ?? navigator.language;
  const keys = Object.keys(sessionStorage).filter((key) => key.startsWith("atref "));
  const drafts = keys.map((key) => JSON.parse(sessionStorage[key]).text).filter(Boolean);
  const boxes = drafts.map((text) =>
    element("label", {}, say(lang, "draftKept"), element("textarea", { readonly: true, rows: "6" }, text)),
  );
  const isToken = error.status === 401;
  document.documentElement.lang = lang;
  document.body.replaceChildren(
    element(
      "main",
      { class: "locked" },
      element("h1", {}, say(lang, isToken ? "lockedTitle" : "lostTitle")),
      element("p", {}, isToken ? say(lang, "lockedMore") : error.message),
      element("pre", {}, "atref web"),
      ...boxes,
    ),
  );
}
