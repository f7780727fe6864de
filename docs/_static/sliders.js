// The controls that tools/frames.py writes. Their positions name a picture, such as 3-0.webp.
(() => {
  const controlsOf = (figure) => [...figure.querySelectorAll("input, select")];
  const frame = (figure, positions) =>
    new URL(`${positions.join("-")}.webp`, figure.querySelector("img").src).href;
  const fetched = new Map();

  function describe(slider) {
    const label = JSON.parse(slider.dataset.labels)[slider.value];
    slider.nextElementSibling.textContent = label;
    slider.setAttribute("aria-valuetext", label);
  }

  // Fetch a control's pictures when the reader reaches for it, and not with the page.
  function prepare(figure, control) {
    const stops = control.options?.length ?? Number(control.max) + 1;
    for (let stop = 0; stop < stops; stop++) {
      const src = frame(figure, controlsOf(figure).map((c) => (c === control ? stop : c.value)));
      if (!fetched.has(src)) fetched.set(src, Object.assign(new Image(), { src }));
    }
  }

  for (const type of ["pointerover", "focusin", "input"]) {
    document.addEventListener(type, ({ target }) => {
      if (!target.matches?.("figure.sliders :is(input, select)")) return;
      const figure = target.closest("figure");
      figure.querySelector("img").src = frame(figure, controlsOf(figure).map((c) => c.value));
      if (target.dataset.labels) describe(target);
      prepare(figure, target);
    });
  }
})();
