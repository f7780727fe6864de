// What the theme lacks: figures that enlarge, formulas and tables for a phone, and downloads from disk.
(() => {
  // Sphinx would mark a search's words on the page, inside formulas too, which breaks them.
  localStorage.removeItem("sphinx_highlight_terms");

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // A picture opens at its full size, to be panned by finger or by the arrow keys.
  function enlarge({ src, alt }) {
    const dialog = make("dialog", { className: "enlarged", ariaLabel: "Enlarged figure" });
    const view = make("div", { tabIndex: 0, autofocus: true });
    view.append(make("img", { src, alt }));
    dialog.append(view, make("button", { textContent: "Close" }));
    dialog.onclick = () => dialog.close();
    dialog.onkeydown = ({ key }) => key === "Escape" && dialog.close(); // else Sphinx takes the key
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  }

  addEventListener("DOMContentLoaded", () => {
    for (const picture of document.querySelectorAll("article img:not(a img)")) {
      const button = make("button", { className: "enlarge", title: "Enlarge the figure" });
      button.onclick = () => enlarge(picture);
      picture.replaceWith(button);
      button.append(picture);
    }
  });

  // From disk, a browser shows a notebook as text and will not save it. It does load scripts, so
  // each download has a twin that hands its text to saveFile.
  window.saveFile = (name, text) =>
    make("a", { download: name, href: URL.createObjectURL(new Blob([text])) }).click();
  addEventListener("click", (event) => {
    if (location.protocol === "file:" && event.target.matches(".take-away a[download]")) {
      event.preventDefault();
      document.head.append(make("script", { src: `${event.target.href}.js` }));
    }
  });

  // On a phone the contents are a drawer over the page, which a choice should close.
  addEventListener("click", ({ target }) => target.closest("dialog.bd-toc a")?.closest("dialog").close());

  // A phone shows no scroll bar, so a table that is too wide says so.
  const widths = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      target.classList.toggle("more-columns", target.scrollWidth > target.clientWidth + 1);
    }
  });
  addEventListener("load", () => {
    const holders = ".pst-scrollable-table-container, .cell_output .output:has(table)";
    for (const holder of document.querySelectorAll(holders)) widths.observe(holder);
  });

  // MathJax cannot break a line, so a formula that is wider than its paragraph shrinks.
  const fitting = new ResizeObserver((changes) => {
    for (const { target, contentRect } of changes) {
      for (const formula of target.querySelectorAll("mjx-math")) {
        const natural = formula.getBoundingClientRect().width / (formula.shrunk ?? 1);
        formula.shrunk = Math.min(1, (0.98 * contentRect.width) / natural || 1);
        formula.style.fontSize = `${formula.shrunk}em`;
      }
    }
  });

  addEventListener("load", async () => {
    await window.MathJax?.startup.promise;
    for (const formula of document.querySelectorAll("article :is(div.math, p .math):not(table *)")) {
      fitting.observe(formula.closest(".formulas") ?? formula.closest("div.math, p"));
    }
  });
})();
