// The settings dialog. Each change is sent at once.

import { element, icon } from "./dom.js";
import { say } from "./words.js";

/** @import { Rule, Settings } from "./types.js" */

/** @param {Settings} settings @param {(change: Partial<Settings>) => Promise<Settings>} save @returns {HTMLDialogElement} */
export function settingsDialog(settings, save) {
  /** @type {HTMLDialogElement} */
  const dialog = element("dialog", { "aria-labelledby": "settings", close: () => dialog.remove() });
  const outcome = element("p", { role: "status" });
  const words = (/** @type {string} */ key) => say(settings.lang, key);
  let queue = Promise.resolve();

  /** One after another, so that the last change made is the last one saved. @param {Partial<Settings>} values */
  function change(values) {
    outcome.textContent = "";
    queue = queue.then(async () => {
      try {
        settings = await save(values);
        [outcome.className, outcome.textContent] = ["", words("saved")];
      } catch (error) {
        [outcome.className, outcome.textContent] = ["error", /** @type {Error} */ (error).message];
      }
    });
    return queue;
  }

  function draw() {
    /** @type {HTMLInputElement} */
    const budget = element("input", {
      ...{ type: "number", min: "1", max: "10000000", required: true, value: String(settings.budget) },
      change: () => budget.reportValidity() && change({ budget: budget.valueAsNumber }),
    });
    const modes = Object.fromEntries(["inject", "auto", "reference"].map((mode) => [mode, words(mode)]));
    const language = choice({ en: "English", zh: "中文" }, settings.lang, async (lang) => {
      await change({ lang });
      draw().focus();
    });
    /** @type {(key: string, control: HTMLElement, more?: string) => HTMLElement} */
    const row = (key, control, more) =>
      element(
        "label",
        { class: "row" },
        element("span", {}, words(key), more ? element("small", {}, words(more)) : null),
        control,
      );
    const close = element(
      "button",
      { class: "plain", "aria-label": words("close"), click: () => dialog.close() },
      icon("close"),
    );
    dialog.replaceChildren(
      element("div", { class: "heading" }, element("h2", { id: "settings" }, words("settings")), close),
      row(
        "enabled",
        toggle(settings.enabled, (enabled) => change({ enabled })),
        "enabledMore",
      ),
      row(
        "mode",
        choice(modes, settings.mode, (mode) => change({ mode })),
      ),
      row("budget", budget),
      row(
        "pasted",
        toggle(settings.pasted_mentions, (on) => change({ pasted_mentions: on })),
        "pastedMore",
      ),
      row("language", language),
      rulesEditor(settings, (rules) => change({ rules })),
      outcome,
    );
    return language;
  }

  draw();
  return dialog;
}

/** @param {Settings} settings @param {(rules: Rule[]) => unknown} save */
function rulesEditor({ rules: stored, default_rules: defaults, lang }, save) {
  let rules = structuredClone(stored);
  const list = element("ul");
  const changed = () => save(rules.filter((rule) => rule.pattern));

  /** @param {Rule[]} others */
  function replace(others) {
    rules = others;
    list.replaceChildren(...rules.map(row));
  }

  /** @param {Rule} rule */
  function row(rule) {
    /** @param {Partial<Rule>} values */
    const edit = (values) => Object.assign(rule, values) && changed();
    const name = say(lang, "pattern");
    /** @type {HTMLInputElement} */
    const pattern = element("input", {
      value: rule.pattern,
      "aria-label": name,
      placeholder: name,
      change: () => edit({ pattern: pattern.value.trim() }),
    });
    const scope = choice({ global: say(lang, "everywhere"), workspace: say(lang, "here") }, rule.scope, (value) =>
      edit({ scope: value }),
    );
    scope.setAttribute("aria-label", say(lang, "scope"));
    const remove = () => {
      replace(rules.filter((other) => other !== rule));
      add.focus();
      changed();
    };
    return element(
      "li",
      {},
      pattern,
      element(
        "label",
        {},
        toggle(rule.regex, (regex) => edit({ regex })),
        say(lang, "regex"),
      ),
      element(
        "label",
        {},
        toggle(rule.case_sensitive, (on) => edit({ case_sensitive: on })),
        say(lang, "matchCase"),
      ),
      scope,
      element(
        "button",
        { class: "plain", "aria-label": say(lang, "remove", rule.pattern), click: remove },
        icon("close"),
      ),
    );
  }

  const add = element("button", {}, say(lang, "addRule"));
  add.addEventListener("click", () => {
    replace([...rules, { pattern: "", regex: false, case_sensitive: false, scope: "workspace" }]);
    list.lastElementChild?.querySelector("input")?.focus();
  });
  const restore = element("button", {}, say(lang, "restore"));
  restore.addEventListener("click", () => {
    replace(structuredClone(defaults));
    changed();
  });
  replace(rules);
  return element("fieldset", {}, element("legend", {}, say(lang, "rules")), list, add, restore);
}

/** @param {boolean} checked @param {(checked: boolean) => unknown} changed */
function toggle(checked, changed) {
  return element("input", { type: "checkbox", checked, change: (event) => changed(event.target.checked) });
}

/** @param {Record<string, string>} options @param {string} chosen @param {(value: string) => unknown} changed */
function choice(options, chosen, changed) {
  const items = Object.entries(options).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return element("select", { change: (event) => changed(event.target.value) }, ...items);
}
