// The order of search results: Sphinx's `html_search_scorer`. tools/book/search.py writes BOOK.
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

// Given "t-SNE", Sphinx would accept every passage that holds "t", so it gets the long words only.
var splitQuery = (query) => {
  const long = wordsOf(query).filter((word) => word.length > 2);
  return long.length ? long : wordsOf(query);
};

// The section that defines a term comes first, then headings, then the sections that say it most.
var Scorer = {
  term: 1, partialTerm: 0, title: 1, partialTitle: 0,

  score(result) {
    const asked = new URLSearchParams(location.search).get("q");
    const query = asked.trim().replace(/^(what (is|are) )?(an? |the )?/i, "");
    const stemmer = new Stemmer();
    const closedUp = (text) => stemmer.stemWord(wordsOf(text).join(""));
    const stems = (text) => ` ${wordsOf(text).map((word) => stemmer.stemWord(word)).join(" ")} `;
    const is = (text) => closedUp(text) === closedUp(query);
    const holds = (text) => stems(text).includes(stems(query));

    const { page, anchor, title, heading, terms, prose } = BOOK.passages[result[0]];
    const loosely = wordsOf(query).map((word) => word.replace(/s$/, "")).join("\\W?");
    const mentions = [...prose.matchAll(new RegExp(`\\b${loosely}`, "gi"))];
    const defined = terms.some(is) ? (page === "docs/api" ? 70 : 80) : terms.some(holds) ? 20 : 0;
    const named = heading.split(/[:·]/).some(is) ? 85 : holds(heading) ? 30 : 0;
    const headed = heading.startsWith("Exercise") ? 0 : named;
    const taughtHere = BOOK.glossary.some(([term, lesson]) => lesson === page && is(term));
    const score =
      Math.max(defined, headed) + Math.min(defined, headed) / 4 +
      (taughtHere && mentions.length ? 100 : 0) +
      Math.min(mentions.length, 8) + result[4] -
      (20 * result[0]) / BOOK.passages.length; // a term is explained where it first comes up

    // Sphinx takes each passage for a page, so give it the real address, and an excerpt.
    const from = prose.lastIndexOf(" ", (mentions[0]?.index ?? 0) - 80) + 1;
    const excerpt = prose.slice(from).replace(/^(.{200}\S*) .*/, "$1 …");
    result.splice(0, 4, page, title, `#${anchor}`, (from ? "… " : "") + excerpt);
    return score;
  },
};
