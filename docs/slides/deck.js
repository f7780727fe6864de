// Typeset the formulas, size each slide's text to its space, and then start reveal.js.

const SMALLEST_TEXT = 16;

const tooWide = (box) => box.scrollWidth > box.clientWidth;

function shrink(box, tooLarge) {
  let size = parseFloat(getComputedStyle(box).fontSize);
  while (tooLarge(box) && size > SMALLEST_TEXT) box.style.fontSize = `min(1em, ${--size}px)`;
}

// A long formula or line of code shrinks alone, and leaves the prose large.
function fit(content) {
  for (const box of content.querySelectorAll(".formula, pre")) shrink(box, tooWide);
  shrink(content, (box) => tooWide(box) || box.scrollHeight > box.clientHeight);
}

// A live figure may grow as it is used. It is then scaled down, and stays so, to hold still.
function magnify(figure) {
  const stage = figure.parentElement;
  let scale = Infinity;
  new ResizeObserver(() => {
    if (!figure.offsetHeight) return;
    scale = Math.min(scale, stage.clientWidth / figure.offsetWidth, stage.clientHeight / figure.offsetHeight);
    figure.style.scale = scale;
  }).observe(figure);
}

// A figure keeps the keys while it has the focus. Using the mouse gives them back to the deck.
function shareKeys(stage) {
  stage.addEventListener("keydown", (event) => event.stopPropagation());
  stage.addEventListener("click", ({ detail, target }) => {
    if (detail && !target.matches("select")) document.activeElement.blur();
  });
  stage.addEventListener("change", ({ target }) => target.matches("select") && target.blur());
}

// A caption describes the figure as it starts, so it goes once the figure is used.
function retireCaption(stage) {
  const retire = () => (stage.nextElementSibling.style.visibility = "hidden");
  for (const type of ["input", "click"]) stage.addEventListener(type, retire, { capture: true });
}

async function start() {
  const slides = document.querySelectorAll(".slides > section");
  for (const slide of slides) slide.style.display = "block"; // a hidden slide cannot be measured
  await MathJax.startup.defaultPageReady();
  await document.fonts.ready;
  // The speaker's view has no style sheet of ours, to wrap code or hide a formula's second copy.
  for (const code of document.querySelectorAll(".notes pre")) code.style = "white-space: pre-wrap; font-size: 14px";
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  document.querySelectorAll(".content").forEach(fit);
  document.querySelectorAll('[data-kind="live"] > div').forEach(magnify);
  document.querySelectorAll(".stage").forEach(shareKeys);
  document.querySelectorAll(".stage").forEach(retireCaption);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.07,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    plugins: [RevealNotes],
  });
}

// As SVG, a formula needs no fonts, and so survives being copied to the speaker's view.
window.MathJax = { options: { enableMenu: false }, startup: { pageReady: start } };
