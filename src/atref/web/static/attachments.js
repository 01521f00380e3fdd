// Files that are pasted, dropped or picked. Each is uploaded, and then mentioned in the text like any other.

import { say } from "./words.js";

/** @import { Field } from "./field.js" */
/** @import { Attached, Owner, Span } from "./types.js" */

// The server's limit. Past it, it would hang up before the browser reads why.
const MAX_MB = 100;
const THUMBNAIL_PX = 64;
// What may stand before an attachment's name in a mention of it.
const BEFORE_A_NAME = `[@＠]["'“]?(?:trace:["'“]?)?`;

export class Attachments {
  /** @type {Record<string, Attached>} The draft's, by name. One whose mention is deleted stays, for an undo. */
  known = {};
  /** Resolves once no upload is under way. */
  settled = Promise.resolve();
  /** @type {Set<{before: string}>} Where each upload under way will be mentioned. Typing goes on meanwhile. */
  #places = new Set();
  #field;
  #owner;
  #tell;

  /** @param {Field} field @param {Owner} owner @param {(message: string, isError: boolean) => void} tell */
  constructor(field, owner, tell) {
    this.#field = field;
    this.#owner = owner;
    this.#tell = tell;
  }

  /** The id of each one that the text mentions, by its name. @param {string} text @returns {Record<string, string>} */
  idsIn(text) {
    const isMentioned = (/** @type {string} */ name) =>
      new RegExp(`${BEFORE_A_NAME}${name.replaceAll(".", "\\.")}(?![\\w-]|\\.\\w)`).test(text);
    const mentioned = Object.entries(this.known).filter(([name]) => isMentioned(name));
    return Object.fromEntries(mentioned.map(([name, { id }]) => [name, id]));
  }

  /** From now on only these are known. @param {Record<string, string>} ids by name */
  keepOnly(ids) {
    const attached = (/** @type {string} */ name, /** @type {string} */ id) =>
      this.known[name]?.id === id ? this.known[name] : { id, thumbnail: "" };
    this.known = Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, attached(name, id)]));
  }

  /** @param {Iterable<File>} files */
  add(files) {
    const place = { before: this.#beforeTheCaret };
    this.#places.add(place);
    this.#each([...files], (name) => {
      if (!this.#field.text.startsWith(place.before)) place.before = this.#beforeTheCaret;
      const at = [...place.before].length;
      this.#mention(name, [at, at]);
    });
    this.settled.then(() => this.#places.delete(place));
  }

  /** A long paste leaves the text, so that the question can choose among its passages. @param {Span} span */
  addPasted([start, end]) {
    const pasted = () => [...this.#field.text].slice(start, end).join("");
    const text = pasted();
    const file = new File([text], "pasted.txt");
    this.#each([file], (name) => pasted() === text && this.#mention(name, [start, end]));
  }

  get #beforeTheCaret() {
    return [...this.#field.text].slice(0, this.#field.cursor ?? undefined).join("");
  }

  /** One file that is refused costs only itself. @param {File[]} files @param {(name: string) => unknown} uploaded */
  #each(files, uploaded) {
    this.settled = this.settled.then(async () => {
      const problems = [];
      for (const file of files) {
        this.#tell(say(this.#owner.lang(), "attaching", file.name), false);
        try {
          uploaded(await this.#upload(file));
        } catch (error) {
          problems.push(/** @type {Error} */ (error).message);
        }
      }
      this.#tell(problems.join(" "), true);
    });
  }

  /** @param {File} file */
  async #upload(file) {
    const lang = this.#owner.lang();
    if (file.size > MAX_MB * 2 ** 20) throw new Error(say(lang, "attachmentTooLarge", file.name, MAX_MB));
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(say(lang, "attachmentUnreadable", file.name));
    });
    const { text, conversation } = this.#owner.draft();
    const query = new URLSearchParams(Object.keys(this.idsIn(text)).map((name) => ["taken", name]));
    query.set("name", file.name);
    if (conversation) query.set("conversation", conversation);
    const { id, name } = await this.#owner.api().upload(`attachments?${query}`, bytes);
    this.known[name] = { id, thumbnail: await thumbnail(file) };
    return name;
  }

  /** @param {string} name @param {Span} span */
  #mention(name, [start, end]) {
    const letters = [...this.#field.text];
    const text = `${/\s/.test(letters[start - 1] ?? " ") ? "" : " "}@${name} `;
    const taken = end + Number(letters[end] === " ");
    this.#field.applyAll([{ start, end: taken, text }]);
    for (const place of this.#places) {
      const before = [...place.before];
      if (before.length >= end) place.before = before.toSpliced(start, taken - start, text).join("");
    }
  }
}

/** A spreadsheet's cells come with a picture of themselves, and their text is what is meant. @param {DataTransfer | null} data */
export function filesIn(data) {
  const isText = data?.types.includes("text/plain") && data.types.includes("text/html");
  return data && !isText ? [...data.files] : [];
}

/** A data address, or nothing for a file that is no picture. @param {File} file */
async function thumbnail(file) {
  const picture = file.type.startsWith("image/") && (await createImageBitmap(file).catch(() => null));
  if (!picture) return "";
  const canvas = Object.assign(document.createElement("canvas"), { width: THUMBNAIL_PX, height: THUMBNAIL_PX });
  const side = Math.min(picture.width, picture.height);
  const [left, top] = [(picture.width - side) / 2, (picture.height - side) / 2];
  canvas.getContext("2d")?.drawImage(picture, left, top, side, side, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
  picture.close();
  return canvas.toDataURL();
}
