// The textarea, and which parts of its text were pasted. Inside, offsets are UTF-16 units; outside, code points.

/** @import { Change, Edit, Span } from "./types.js" */

// Undo brings back whole earlier drafts.
const REMEMBERED = 200;

export class Field {
  /** Whether the last change was typing, and not a paste, an undo or an edit of ours. */
  wasTyped = false;
  /** @type {Span[]} */
  #spans = [];
  /** @type {{text: string, spans: Span[], caret?: number}[]} The drafts that undo and redo go through, and where among
   * them this one is. One that an edit of ours changed has the place where the caret was before. */
  #timeline = [{ text: "", spans: [] }];
  #now = 0;
  #text = "";
  #selection = [0, 0];
  /** @type {number | undefined} */
  #caretBeforeOurEdit;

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

  /** The longest run of pasted text, if it has at least this many characters. @param {number} least @returns {Span | null} */
  longPaste(least) {
    const [longest] = this.#spans.toSorted((one, other) => other[1] - other[0] - (one[1] - one[0]));
    return longest && longest[1] - longest[0] >= least ? [this.#points(longest[0]), this.#points(longest[1])] : null;
  }

  /** Null while there is a selection. */
  get cursor() {
    const { selectionStart, selectionEnd } = this.area;
    return selectionStart === selectionEnd ? this.#points(selectionStart) : null;
  }

  /** @param {string} text @param {Span[]} pasted */
  set(text, pasted) {
    this.area.value = text;
    [this.#text, this.wasTyped] = [this.text, false];
    this.#spans = pasted.map(([start, end]) => [this.units(start), this.units(end)]);
    [this.#timeline, this.#now] = [[{ text: this.text, spans: this.#spans }], 0];
  }

  /** @param {Edit} edit @param {boolean} isTyping */
  apply({ start, end, text, cursor }, isTyping) {
    this.area.focus();
    this.#caretBeforeOurEdit = this.area.selectionEnd;
    this.#selection = [this.units(start), this.units(end)];
    this.area.setSelectionRange(this.#selection[0], this.#selection[1]);
    // Deprecated, yet still the only way to edit that undo knows about.
    document.execCommand(text ? "insertText" : "delete", false, text);
    this.#caretBeforeOurEdit = undefined;
    this.area.setSelectionRange(this.units(cursor), this.units(cursor));
    this.wasTyped = isTyping;
  }

  /** Several changes, in the text's order, as one step of undo. The caret and what was pasted keep their places. @param {Change[]} changes */
  applyAll(changes) {
    if (!changes.length) return;
    const letters = [...this.text];
    const between = (/** @type {number} */ index) =>
      letters.slice(changes[index].end, changes[index + 1]?.start ?? changes[index].end).join("");
    const text = changes.map((change, index) => change.text + between(index)).join("");
    const cursor = moved(this.#points(this.area.selectionEnd), changes);
    const pasted = this.pasted.flatMap((span) => outside(span, changes));
    this.apply({ start: changes[0].start, end: changes[changes.length - 1].end, text, cursor }, false);
    this.#mark(pasted.map(([start, end]) => [moved(start, changes), moved(end - 1, changes) + 1]));
  }

  /** From now on these parts count as typed. @param {Span[]} spans */
  adopt(spans) {
    const parts = spans.map(([start, end]) => ({ start, end }));
    this.#mark(this.pasted.flatMap((span) => outside(span, parts)));
  }

  /** @param {Span[]} pasted */
  #mark(pasted) {
    this.#spans = pasted.map(([start, end]) => [this.units(start), this.units(end)]);
    this.#timeline[this.#now].spans = this.#spans;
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
    this.wasTyped = /^insert(Text|CompositionText|FromComposition)$|^delete(Content|Word)/.test(inputType);
    const known = isHistory ? this.#placeInTimeline(text, inputType === "historyUndo") : -1;
    if (known < 0) {
      this.#timeline[this.#now].caret = this.#caretBeforeOurEdit;
      const state = { text, spans: spans.filter(([start, end]) => start < end) };
      this.#timeline = [...this.#timeline.slice(0, this.#now + 1), state].slice(-REMEMBERED);
    }
    this.#now = known < 0 ? this.#timeline.length - 1 : known;
    this.#spans = this.#timeline[this.#now].spans;
    // Undo selects what it brings back. The person never selected that, and the next key would delete it.
    const { caret } = this.#timeline[this.#now];
    if (inputType === "historyUndo" && caret !== undefined) this.area.setSelectionRange(caret, caret);
  }

  /** The same text may have been typed once and pasted once. @param {string} text @param {boolean} isUndo */
  #placeInTimeline(text, isUndo) {
    const places = [...this.#timeline.keys()].filter((at) => this.#timeline[at].text === text);
    return (isUndo ? places.findLast((at) => at < this.#now) : places.find((at) => at > this.#now)) ?? -1;
  }

  /** @param {number} units */
  #points(units) {
    return [...this.text.slice(0, units)].length;
  }

  /** @param {number} points */
  units(points) {
    return [...this.text].slice(0, points).join("").length;
  }
}

/** Where an offset is after the changes. @param {number} offset @param {Change[]} changes */
function moved(offset, changes) {
  const growth = (/** @type {Change} */ { start, end, text }) =>
    offset > start || offset === end ? [...text].length - (Math.min(offset, end) - start) : 0;
  return changes.reduce((sum, change) => sum + growth(change), offset);
}

/** What is left of a span without these parts, which are in order. @param {Span} span @param {{start: number, end: number}[]} parts @returns {Span[]} */
function outside([first, last], parts) {
  const starts = [first, ...parts.map((part) => Math.max(first, part.end))];
  const ends = [...parts.map((part) => Math.min(last, part.start)), last];
  return starts.flatMap((start, index) => (start < ends[index] ? [[start, ends[index]]] : []));
}

/** How far two texts agree, from the start (1) or from the end (-1).
 * @param {string} one @param {string} other @param {1 | -1} direction @param {number} limit */
function shared(one, other, direction, limit) {
  let length = 0;
  const index = () => (direction > 0 ? length : -1 - length);
  while (length < limit && one.at(index()) === other.at(index())) length++;
  return length;
}
