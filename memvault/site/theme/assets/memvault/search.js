// Ranks memories by BM25 over matches in their text. That needs no word list for Chinese, finds parts of paths and
// identifiers, and matches a word while it is still being typed. Stems, typos and ids work as in `memvault search`.
"use strict";

class MemorySearch {
  static UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー";
  static ENDINGS = "s es ed ing e ly er ers ion ions ation ations ment ments ness able".split(" ");
  static TITLE_WEIGHT = 3;
  static TYPO_WEIGHT = 0.5;
  static HANDOFF_WEIGHT = 0.5;
  static SHORTEST_WITH_TYPO = 5;

  constructor({ memories, stopwords, forms }) {
    this.stopwords = new Set(stopwords);
    this.forms = new Map(); // from a stem, or any word that has it, to all those words
    for (const group of forms.map((line) => line.split(" "))) {
      for (const word of group) this.forms.set(word, [...(this.forms.get(word) ?? []), ...group]);
    }
    this.entries = memories.map((memory) => ({
      memory,
      title: MemorySearch.fold(memory.title),
      rest: MemorySearch.fold(`${memory.text} ${memory.words}`),
    }));
    this.meanLength = this.entries.reduce((sum, entry) => sum + entry.rest.length, 0) / this.entries.length || 1;
  }

  /** Whether one letter was added, dropped or changed, or two neighbours swapped. The first letter must be right. */
  static isOneEditAway(typed, word) {
    if (typed[0] !== word[0] || Math.abs(typed.length - word.length) > 1) return false;
    let at = 0;
    while (at < typed.length && typed[at] === word[at]) at++;
    const [one, other] = [typed.slice(at), word.slice(at)];
    const isSwap = one[0] === other[1] && one[1] === other[0] && one.slice(2) === other.slice(2);
    return isSwap || one.slice(1) === other.slice(1) || one.slice(1) === other || one === other.slice(1);
  }

  static fold(text) {
    return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
  }

  /** The site's words with the stem of `word`. The index has only its own words, so another's stem is tried for. */
  formsOf(word) {
    const roots = MemorySearch.ENDINGS.filter((end) => word.endsWith(end)).map((end) => word.slice(0, -end.length));
    const stems = [word, ...roots.filter((root) => root.length > 2)].flatMap((root) => [
      root,
      root.replace(/y$/, "i"),
      ...(root === word ? [] : [`${root}e`, root.replace(/(.)\1$/, "$1")]),
    ]);
    return this.forms.get(stems.find((stem) => this.forms.has(stem))) ?? [];
  }

  /** The words that a word may be a typo of, if no memory has it, even as the start of a word. */
  corrections(word) {
    if (word.length < MemorySearch.SHORTEST_WITH_TYPO || /[^a-z]/.test(word)) return [];
    const known = [...this.forms.keys()];
    if (known.some((other) => other.startsWith(word))) return [];
    return known.filter((other) => MemorySearch.isOneEditAway(word, other)).flatMap((other) => this.forms.get(other));
  }

  /** What to look for: `pattern` counts matches of `texts`, `weight` scales them, and a `needed` term makes a hit. */
  terms(query) {
    const { UNSPACED, TYPO_WEIGHT } = MemorySearch;
    const folded = MemorySearch.fold(query).slice(0, 200);
    const found = new Map();
    const add = (texts, weight, needed, before = "", after = "") => {
      texts = [...new Set([texts].flat())];
      const source = `${before}(?:${texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|")})${after}`;
      if (texts.length && !found.has(source)) found.set(source, { texts, weight, needed, pattern: new RegExp(source, "gu") });
    };
    const runs = folded.match(new RegExp(`[${UNSPACED}]+`, "gu")) ?? [];
    const spaced = folded.replace(new RegExp(`[${UNSPACED}]`, "gu"), " ");
    const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const telling = words.filter((word) => !this.stopwords.has(word));
    for (const word of telling.length || runs.length ? telling : words) {
      const forms = this.formsOf(word);
      const [start, end] = ["(?<![a-z])", "(?![a-z])"];
      if (forms.length) add([word, ...forms], 1, true, start, end);
      else add(word, 1, true, start, word.length < 3 && words.length > 1 ? end : "");
      if (!forms.length) add(this.corrections(word), TYPO_WEIGHT, true, start, end);
      // As a part of a longer word, which may be what is being typed, it counts for little.
      if (forms.length || word.length > 3) add(word, 0.2, word.length > 3 || word === words.at(-1), word.length > 3 ? "" : start);
    }
    for (const whole of spaced.match(/[\p{L}\p{N}]+(?:[-_./:@][\p{L}\p{N}]+)+|\p{L}+[+#]+/gu) ?? []) add(whole, 1, true);
    for (const letters of runs.map((run) => [...run])) {
      letters.forEach((letter, at) => {
        if (at) add(letters[at - 1] + letter, this.stopwords.has(letters[at - 1] + letter) ? 0.1 : 1, true);
        add(letter, 0.4, letters.length === 1);
      });
    }
    return [...found.values()];
  }

  /** Every memory that matches: those named by id, then the current ones, then the rest, each the best first. */
  find(query) {
    const size = this.entries.length;
    const scores = new Float64Array(size);
    const isHit = new Uint8Array(size);
    for (const { texts, pattern, weight, needed } of this.terms(query)) {
      const count = (field) => (texts.some((text) => field.includes(text)) ? (field.match(pattern)?.length ?? 0) : 0);
      const counts = this.entries.map((entry) => MemorySearch.TITLE_WEIGHT * count(entry.title) + count(entry.rest));
      const holders = counts.filter(Boolean).length;
      const rarity = Math.log(1 + (size - holders + 0.5) / (holders + 0.5));
      counts.forEach((times, at) => {
        if (!times) return;
        const length = 0.4 + (0.6 * this.entries[at].rest.length) / this.meanLength;
        scores[at] += (weight * rarity * times) / (times + 1.2 * length);
        isHit[at] |= needed;
      });
    }
    const words = query.toLowerCase().match(/[\w-]+/g) ?? [];
    const prefix = words.length === 1 && /^m\w{5}/.test(words[0]) && words[0];
    const isNamed = ({ id }) => words.includes(id) || Boolean(prefix && id.startsWith(prefix));
    return this.entries
      .map(({ memory }, at) => ({
        memory,
        rank: isNamed(memory) ? 2 : memory.retired ? 0 : 1,
        score: scores[at] * (memory.handoff ? MemorySearch.HANDOFF_WEIGHT : 1),
      }))
      .filter(({ rank }, at) => isHit[at] || rank === 2)
      .sort((a, b) => b.rank - a.rank || b.score - a.score)
      .map(({ memory }) => memory);
  }

  /** A pattern whose one group is whatever should be marked in a result. */
  marker(query) {
    const sources = this.terms(query).filter((term) => term.needed).map((term) => term.pattern.source);
    return new RegExp(`((?:(?:${sources.join("|") || "(?!)"})[a-z]*)+)`, "iu");
  }
}
