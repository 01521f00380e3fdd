// The textarea, and which parts of its text were pasted. Inside, offsets are UTF-16 units; outside, code points.

/** @import { Edit, Span } from "./types.js" */

// Undo brings back whole earlier drafts.
const REMEMBERED = 200;

export class Field {
  /** @type {Span[]} */
  #spans = [];
  /** @type {Map<string, Span[]>} */
  #earlier = new Map();
  #text = "";
  #selection = [0, 0];

  /** @param {HTMLTextAreaElement} area */
  constructor(area) {
    this.area = area;
    area.addEventListener("beforeinput", () => {
      this.#selection = [area.selectionStart, area.selectionEnd];
    });
    area.addEventListener("input", (event) => this.#follow(/** @type {InputEvent} */ (event).inputType ?? ""));
  }

  get text() {
    return this.area.value;
  }

  /** @returns {Span[]} */
  get pasted() {
    return this.#spans.map(([start, end]) => [this.#points(start), this.#points(end)]);
  }

  /** Null while there is a selection. */
  get cursor() {
    const { selectionStart, selectionEnd } = this.area;
    return selectionStart === selectionEnd ? this.#points(selectionStart) : null;
  }

  /** @param {string} text @param {Span[]} pasted */
  set(text, pasted) {
    this.area.value = text;
    this.#text = this.text;
    this.#spans = pasted.map(([start, end]) => [this.#units(start), this.#units(end)]);
    this.#earlier = new Map([[this.text, this.#spans]]);
  }

  /** @param {Edit} edit */
  apply({ start, end, text, cursor }) {
    this.area.focus();
    this.#selection = [this.#units(start), this.#units(end)];
    this.area.setSelectionRange(this.#selection[0], this.#selection[1]);
    // Deprecated, yet still the only way to edit that undo knows about.
    document.execCommand(text ? "insertText" : "delete", false, text);
    this.area.setSelectionRange(this.#units(cursor), this.#units(cursor));
  }

  /** @param {string} inputType */
  #follow(inputType) {
    const [old, text] = [this.#text, this.text];
    const isHistory = inputType.startsWith("history");
    // Where new text repeats its neighbours, only the selection tells where it went. A drop selects what it brought.
    const [from, to] = isHistory || inputType === "insertFromDrop" ? [this.area.selectionStart, 0] : this.#selection;
    const tail = shared(old, text, -1, Math.min(text.length - this.area.selectionEnd, old.length - to));
    const head = shared(old, text, 1, Math.min(from, old.length - tail, text.length - tail));
    const [oldEnd, newEnd] = [old.length - tail, text.length - tail];
    /** @type {Span[]} */
    const spans = this.#spans.flatMap(([start, end]) => [
      [start, Math.min(end, head)],
      [Math.max(start, oldEnd) + newEnd - oldEnd, end + newEnd - oldEnd],
    ]);
    // What an undo brings back from beyond our memory may have been pasted.
    if (isHistory || /^insertFrom(Paste|Drop|Yank)/.test(inputType)) spans.push([head, newEnd]);
    this.#text = text;
    this.#spans = (isHistory && this.#earlier.get(text)) || spans.filter(([start, end]) => start < end);
    this.#earlier.delete(text);
    this.#earlier.set(text, this.#spans);
    if (this.#earlier.size > REMEMBERED) this.#earlier.delete(this.#earlier.keys().next().value ?? "");
  }

  /** @param {number} units */
  #points(units) {
    return [...this.text.slice(0, units)].length;
  }

  /** @param {number} points */
  #units(points) {
    return [...this.text].slice(0, points).join("").length;
  }
}

/** How far two texts agree, from the start (1) or from the end (-1).
 * @param {string} one @param {string} other @param {1 | -1} direction @param {number} limit */
function shared(one, other, direction, limit) {
  let length = 0;
  const index = () => (direction > 0 ? length : -1 - length);
  while (length < limit && one.at(index()) === other.at(index())) length++;
  return length;
}
