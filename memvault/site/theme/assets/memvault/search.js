// Ranks memories by BM25 over substring matches. That needs no word list for Chinese, finds parts of paths and
// identifiers, and matches a word while it is still being typed.
"use strict";

class MemorySearch {
  static UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー";
  static ENDING = /(?<=\p{L}{3})(ations?|ions?|ments?|ies|ied|ing|ers?|ed|es|ly|(?<!s)s|y|e)$/u;
  static TITLE_WEIGHT = 3;
  static RETIRED_WEIGHT = 0.5;

  constructor({ memories, stopwords }) {
    this.stopwords = new Set(stopwords);
    this.entries = memories.map((memory) => ({
      memory,
      title: MemorySearch.fold(memory.title),
      rest: MemorySearch.fold(`${memory.text} ${memory.words}`),
    }));
    this.meanLength = this.entries.reduce((sum, entry) => sum + entry.rest.length, 0) / this.entries.length;
  }

  static fold(text) {
    return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
  }

  /** What to look for: `pattern` counts matches, `weight` scales them, and a `needed` term alone makes a hit. */
  terms(query) {
    const { UNSPACED, ENDING } = MemorySearch;
    const folded = MemorySearch.fold(query).slice(0, 200);
    const found = new Map();
    const add = (text, weight, needed, before = "", after = "") => {
      const source = before + text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + after;
      if (!found.has(source)) found.set(source, { text, weight, needed, pattern: new RegExp(source, "gu") });
    };
    const runs = folded.match(new RegExp(`[${UNSPACED}]+`, "gu")) ?? [];
    const spaced = folded.replace(new RegExp(`[${UNSPACED}]`, "gu"), " ");
    const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const telling = words.filter((word) => !this.stopwords.has(word));
    for (const word of telling.length || runs.length ? telling : words) {
      const stem = word.replace(ENDING, "").replace(/(?<=\p{L}{2})([bdgmnpt])\1$/u, "$1");
      add(stem, 1, true, "(?<![a-z])", stem.length < 3 && words.length > 1 ? "(?![a-z])" : "");
      add(word, 0.3, word.length > 3);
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

  /** Every memory that matches, the best first. */
  find(query) {
    const size = this.entries.length;
    const scores = new Float64Array(size);
    const isHit = new Uint8Array(size);
    for (const { text, pattern, weight, needed } of this.terms(query)) {
      const count = (field) => (field.includes(text) ? (field.match(pattern)?.length ?? 0) : 0);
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
    return this.entries
      .map(({ memory }, at) => ({ memory, score: scores[at] * (memory.status ? MemorySearch.RETIRED_WEIGHT : 1) }))
      .filter((_, at) => isHit[at])
      .sort((a, b) => b.score - a.score)
      .map(({ memory }) => memory);
  }

  /** A pattern whose one group is whatever should be marked in a result. */
  marker(query) {
    const sources = this.terms(query).filter((term) => term.needed).map((term) => term.pattern.source);
    return new RegExp(`((?:(?:${sources.join("|")})[a-z]*)+)`, "iu");
  }
}
