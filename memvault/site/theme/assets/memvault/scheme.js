// Light or dark: the reader's choice, or else their system's. This runs before the first paint.
"use strict";

const colourScheme = {
  current: () => document.body.dataset.mdColorScheme,
  apply: (name) => (document.body.dataset.mdColorScheme = name),
  toggle() {
    const name = this.current() === "slate" ? "default" : "slate";
    this.apply(name);
    localStorage.setItem("memvault-scheme", name);
  },
};

colourScheme.apply(matchMedia("(prefers-color-scheme: dark)").matches ? "slate" : "default");
colourScheme.apply(localStorage.getItem("memvault-scheme") ?? colourScheme.current());
