// The figure of plots.edit_graph, which defines STYLE and wraps this file in a block.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const STEPS = {
  start: "Every node holds a vector.",
  send: "Every node sends its vector to each of its neighbours.",
  receive: "Every node takes the mean of its own vector and the messages.",
  transform: "Every node multiplies its mean by W, and applies ReLU.",
};
const FRAME = `
  <div class="steps" role="radiogroup" aria-label="Step of the layer" hidden></div>
  <div class="panels">
    <div class="drawing" role="group" aria-label="Nodes">
      <svg aria-hidden="true">
        <marker id="head" orient="auto" markerUnits="userSpaceOnUse"
          markerWidth="12" markerHeight="12" refX="30" refY="6"><path d="M0 0L12 6L0 12z"/></marker>
        <g></g>
      </svg>
    </div>
    <table class="matrix" role="grid" aria-label="Adjacency matrix"></table>
  </div>
  <div class="bar"><p role="status"></p><button class="reset">Reset</button></div>
  <div class="layer" hidden>
    <table class="working" aria-label="Each node's working, to two decimal places"></table>
    <div class="weights"><i>W</i> = <table aria-label="W"></table></div>
  </div>
  <p class="keys">Arrow keys go from node to node, or cell to cell. Enter chooses, and Escape lets
    go. Shift and an arrow moves a node.</p>`;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const number = (value) => String(Number(value.toFixed(2))).replace("-", "−");
const vector = (values) => `(${values.map(number).join(",\u00a0")})`;
const place = (element, [x, y]) => Object.assign(element.style, { left: `${x}%`, top: `${y}%` });
const add = (parent, tag, properties) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

// What node i holds after each step of the layer, and how it gets there.
function layer(i, matrix, features, weights) {
  const own = features[i];
  const messages = features.filter((_, j) => matrix[i][j]);
  const inbox = [own, ...messages];
  const mean = own.map((_, k) => sum(inbox.map((row) => row[k])) / inbox.length);
  const product = weights[0].map((_, c) => sum(mean.map((value, k) => value * weights[k][c])));
  const output = product.map((value) => Math.max(0, value));
  return {
    start: [own, `holds ${vector(own)}`],
    send: [own, `keeps ${vector(own)} and is sent ${messages.map(vector).join(", ") || "nothing"}`],
    receive: [mean, `[${inbox.map(vector).join(" + ")}] / ${inbox.length} = ${vector(mean)}`],
    transform: [output, `${vector(mean)} W = ${vector(product)}, and ReLU gives ${vector(output)}`],
  };
}

function mount(host) {
  const start = JSON.parse(host.dataset.graphEditor);
  const { names, features, weights } = start;
  const n = names.length;
  let matrix, places, step;
  let followed; // the node that is lit while the pointer is elsewhere
  let hovered = null;
  let picked = null; // the first node of a pair

  // A shadow root keeps the page's styles and its formula renderer out, and other copies apart.
  const root = host.attachShadow({ mode: "open" });
  const find = (selector) => root.querySelector(selector);
  root.innerHTML = `<style>${STYLE}</style>${FRAME}`;
  host.replaceChildren();
  Object.assign(host, { role: "group", ariaLabel: start.alt });
  // JupyterLab would act on cells at these keys, and a slide show would turn. Saving gets through.
  host.toggleAttribute("data-lm-suppress-shortcuts", true);
  host.onkeydown = (event) => {
    const saving = event.key === "s" && (event.ctrlKey || event.metaKey);
    if (host.toggleAttribute("data-lm-suppress-shortcuts", !saving)) event.stopPropagation();
    if (event.key === "Escape" && picked !== null) pick(picked);
  };

  const drawing = find(".drawing");
  const nodes = names.map((name, i) => {
    const node = add(drawing, "button", { className: "node", textContent: name, title: name });
    let grip, dragged;
    node.onpointerdown = (event) => {
      [grip, dragged] = [{ x: event.x, y: event.y, from: places[i] }, false];
      node.setPointerCapture(event.pointerId);
    };
    node.onpointermove = (event) => {
      if (!node.hasPointerCapture(event.pointerId)) return;
      const [right, down] = [event.x - grip.x, event.y - grip.y];
      const { width, height } = drawing.getBoundingClientRect();
      dragged ||= Math.hypot(right, down) > 6;
      if (dragged) move(i, grip.from, (100 * right) / width, (100 * down) / height);
    };
    node.onclick = (event) => (dragged && event.detail ? null : pick(i)); // a key's detail is 0
    onArrow(node, (down, right, shift) => {
      if (shift) move(i, places[i], 4 * right, 4 * down);
      else nodes[(i + down + right + n) % n].focus();
    });
    return lights(node, i);
  });

  find(".matrix").style.setProperty("--nodes", n);
  const heading = add(find(".matrix"), "tr");
  add(heading, "td");
  const columns = names.map((name, j) => lights(add(heading, "th", label(name, "col")), j));
  add(heading, "th", { ...label("degree", "col"), className: "degree" });
  const rows = names.map((_, i) => lights(add(find(".matrix"), "tr"), i));
  const cells = rows.map((row, i) => {
    add(row, "th", label(names[i], "row"));
    return names.map((_, j) => {
      const ariaLabel = `Edge between ${names[i]} and ${names[j]}`;
      const cell = add(add(row, "td"), "button", { ariaLabel, ariaDisabled: i === j });
      cell.onclick = () => toggle(i, j);
      onArrow(cell, (down, right) => cells[i + down]?.[j + right]?.focus());
      return cell;
    });
  });
  const degrees = rows.map((row) => add(row, "td", { className: "degree" }));
  oneTabStop(nodes);
  oneTabStop(cells.flat());

  const shown = !features ? [] : names.map((name, i) => {
    const row = lights(add(find(".working"), "tr"), i);
    add(row, "th", label(name, "row"));
    const [held, message] = ["held", "message"].map((className) =>
      add(drawing, "span", { className, ariaHidden: true, textContent: vector(features[i]) }));
    return { row, working: add(row, "td"), held, message };
  });
  if (features) {
    find(".steps").hidden = find(".layer").hidden = false;
    for (const name of Object.keys(STEPS)) {
      const choice = add(find(".steps"), "label");
      add(choice, "input", { type: "radio", name: "step", value: name }).onchange = () => {
        step = name;
        say(STEPS[name]);
      };
      choice.append(name);
    }
    for (const values of weights) {
      const row = add(find(".weights table"), "tr");
      for (const value of values) add(row, "td", { textContent: number(value) });
    }
  }
  find(".reset").onclick = reset;
  reset();

  function label(name, scope) {
    return { textContent: name, title: name, scope };
  }

  // Pointing at the element lights node i. After a press, or with the focus, it stays lit.
  function lights(element, i) {
    const on = (type, change) => element.addEventListener(type, () => (change(), draw()));
    on("pointerenter", () => (hovered = i));
    on("pointerleave", () => (hovered = null));
    on("pointerup", () => (followed = i));
    on("focusin", () => ([followed, hovered] = [i, null]));
    return element;
  }

  function onArrow(element, act) {
    element.onkeydown = (event) => {
      if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
      event.preventDefault();
      act(...ARROWS[event.key], event.shiftKey);
    };
  }

  function oneTabStop(buttons) {
    const stopAt = (stop) => buttons.forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
    for (const button of buttons) button.onfocus = () => stopAt(button);
    stopAt(buttons[0]);
  }

  function reset() {
    ({ matrix, places } = structuredClone(start));
    const counts = matrix.map(sum);
    [step, picked, followed] = ["start", null, counts.indexOf(Math.max(...counts))];
    if (features) find("input").checked = true;
    say("Choose a cell, or two nodes in turn, to add or remove an edge. Drag a node to move it.");
  }

  function move(i, [x, y], right, down) {
    const margin = features ? 18 : 8; // room for a vector above or below
    places[i] = [clamp(x + right, 8, 92), clamp(y + down, margin, 100 - margin)];
    draw();
  }

  function pick(i) {
    if (picked !== null && picked !== i) return toggle(picked, i);
    picked = picked === i ? null : i;
    if (picked === null) say(`Node ${names[i]} is no longer chosen.`);
    else say(`Node ${names[i]} is chosen. Choose another, to add or remove their edge.`);
  }

  function toggle(i, j) {
    picked = null;
    if (i === j) return say("No node here is its own neighbour, so the diagonal stays 0.");
    matrix[i][j] = matrix[j][i] = 1 - matrix[i][j];
    say(`${matrix[i][j] ? "Added" : "Removed"} the edge between ${names[i]} and ${names[j]}.
      Their degrees are now ${sum(matrix[i])} and ${sum(matrix[j])}.`);
  }

  function say(text) {
    find("[role=status]").textContent = text;
    draw();
  }

  function draw() {
    const lit = hovered ?? followed;
    const lines = [];
    matrix.forEach((row, i) => {
      place(nodes[i], places[i]);
      nodes[i].ariaLabel = `Node ${names[i]}, degree ${sum(row)}`;
      nodes[i].ariaPressed = i === picked;
      degrees[i].textContent = sum(row);
      for (const each of [nodes, rows, columns]) each[i].classList.toggle("lit", i === lit);
      row.forEach((entry, j) => {
        Object.assign(cells[i][j], { textContent: entry, ariaPressed: entry === 1 });
        cells[i][j].parentNode.classList.toggle("lit", j === lit);
        if (!entry || i === lit || (j !== lit && j < i)) return; // once each, towards the lit node
        const [[x1, y1], [x2, y2]] = [places[i], places[j]];
        const kind = j !== lit ? "" : step === "send" ? "lit arrow" : "lit";
        lines.push(`<line class="${kind}" x1="${x1}%" y1="${y1}%" x2="${x2}%" y2="${y2}%"/>`);
      });
    });
    find("g").innerHTML = lines.join("");
    shown.forEach(({ row, working, held, message }, i) => {
      const [values, text] = layer(i, matrix, features, weights)[step];
      [held.textContent, working.textContent] = [vector(values), text];
      row.classList.toggle("lit", i === lit);
      held.classList.toggle("above", places[i][1] < 50);
      place(held, places[i]);
      const half = `${0.4 * held.textContent.length}ch`; // keeps a long vector inside the frame
      held.style.left = `clamp(${half}, ${places[i][0]}%, 100% - ${half})`;
      // A message waits at its sender, shows on the way to the lit node, and vanishes into it.
      const way = matrix[lit][i] * { start: 0, send: 0.45, receive: 1, transform: 1 }[step];
      place(message, places[i].map((from, axis) => from + way * (places[lit][axis] - from)));
      message.classList.toggle("sent", way > 0 && way < 1);
    });
  }
}

for (const host of document.querySelectorAll("[data-graph-editor]")) {
  if (!host.shadowRoot) mount(host);
}
