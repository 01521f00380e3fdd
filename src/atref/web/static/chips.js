// Which chips a preview has, and the edits that remove each from the draft.

/** @import { Change, Mention, Preview, Source } from "./types.js" */
/**
 * `key` finds it again in a later preview. A group has `members`, a lone source has none, and an aside has no source.
 * @typedef {{key: string, mentions: Mention[], source?: Source, members?: Chip[]}} Chip
 */

/** @param {Preview} preview @returns {Chip[]} */
export function chipsOf({ mentions, sources }) {
  /** @type {Map<string, Chip>} */
  const chips = new Map();
  for (const mention of mentions) {
    const own = mention.sources.map((index) => sources[index]);
    if (!own.length && !mention.message) continue;
    const isGroup = own.length > 1 || own.some((one) => one.tier === "derived" || one.names.length);
    const bringsAnother = mention.kind === "glob" && own.length > 0 && own[0].kind !== "glob";
    /** @type {Chip} */
    let chip = { key: `aside ${mention.text}`, mentions: [] };
    if (isGroup || bringsAnother) {
      const key = `group ${mention.text}`;
      chip = { key, mentions: [], members: own.map((source) => ({ key: keyOf(source, key), mentions: [], source })) };
    } else if (own.length) {
      chip = { key: keyOf(own[0], ""), mentions: [], source: own[0] };
    }
    if (!chips.has(chip.key)) chips.set(chip.key, chip);
    chips.get(chip.key)?.mentions.push(mention);
  }
  return [...chips.values()];
}

/** A mention goes. A row that one brought in stays out by an exclusion after it. @param {Preview} preview @param {string} key @param {string} text @returns {Change[]} */
export function removal(preview, key, text) {
  const letters = [...text];
  const chips = chipsOf(preview);
  for (const chip of chips) {
    if (chip.key === key) {
      const isLastGroup = chip.members && chips.filter((other) => other.members).length === 1;
      const ends = chip.mentions.map((one) => (isLastGroup ? endOfItsExclusions(one, preview, letters) : one.span[1]));
      return chip.mentions.map(({ span: [start] }, index) => without(start, ends[index], letters));
    }
    const exclusion = chip.members?.find((member) => member.key === key)?.source?.exclusion;
    if (exclusion) {
      const [start, end] = chip.mentions[0].span;
      const gap = /\s/.test(letters[end] ?? "") ? "" : " ";
      return [{ start, end, text: `${chip.mentions[0].text} ${exclusion}${gap}` }];
    }
  }
  return [];
}

/** The edit that takes one of a chip's offers. @param {Preview} preview @param {string} key @param {string} label @param {string} text @returns {Change[]} */
export function acceptance(preview, key, label, text) {
  const mention = chipsOf(preview).find((chip) => chip.key === key)?.mentions[0];
  const offer = mention?.offers.find((one) => one.label === label);
  if (!mention || !offer) return [];
  const [start, end] = mention.span;
  const gap = /[\p{L}\p{N}]/u.test([...text][end] ?? "") ? " " : "";
  return [{ start, end, text: offer.text + gap }];
}

/** Those that a cross put after it go with it. @param {Mention} mention @param {Preview} preview @param {string[]} letters */
function endOfItsExclusions(mention, { mentions }, letters) {
  let end = mention.span[1];
  for (const { span, text } of mentions) {
    if (span[0] === end + 1 && letters[end] === " " && /^@!"?\.\//.test(text)) end = span[1];
  }
  return end;
}

/** @param {number} start @param {number} end @param {string[]} letters */
function without(start, end, letters) {
  const hasSpareSpace = letters[end] === " " && /\s/.test(letters[start - 1] ?? " ");
  return { start, end: end + Number(hasSpareSpace), text: "" };
}

/** @param {Source} source @param {string} group */
function keyOf({ kind, target, selector }, group) {
  return JSON.stringify([group, kind, target, selector]);
}
