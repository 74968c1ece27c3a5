const add = (parent, tag, properties) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

// A link to a folded table opens it.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const fold = target?.closest("details") ?? target?.querySelector("details.fold");
  if (!fold) return;
  fold.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", reveal);
addEventListener("load", reveal);

// On a narrow screen, a tap enlarges a figure about that point, until its text can be read.
for (const frame of document.querySelectorAll(".frame")) {
  const button = add(frame, "button", { className: "zoom", textContent: "Enlarge figure" });
  frame.after(button);
  const toggle = (across) => {
    button.textContent = frame.classList.toggle("large") ? "Fit to screen" : "Enlarge figure";
    frame.scrollLeft = across * (frame.scrollWidth - frame.clientWidth);
  };
  button.onclick = () => toggle(0);
  frame.onclick = (tap) => toggle((tap.clientX - frame.offsetLeft) / frame.clientWidth);
}

// Paper cannot unfold or scroll. So folds open, and a wide table is cut into panels that repeat its
// first column. One with merged cells is shrunk instead.
function cutIntoPanels(table) {
  const panels = add(document.body, "div", { className: "panels" });
  table.parentNode.after(panels);
  const copy = () => panels.appendChild(table.cloneNode(true));
  const whole = copy();
  whole.style.width = "min-content";
  const widths = [...(whole.rows[0]?.cells ?? [])].map((cell) => cell.offsetWidth);
  const room = panels.offsetWidth;
  if (whole.offsetWidth <= room) return panels.remove();
  if (whole.querySelector("[colspan], [rowspan]")) return (whole.style.zoom = room / whole.offsetWidth);
  whole.remove();
  for (let start = 1, end = 1; start < widths.length; start = end) {
    let used = widths[0];
    do used += widths[end++];
    while (used + widths[end] <= room);
    for (const row of copy().rows) {
      [...row.cells].forEach((cell, j) => j && (j < start || j >= end) && cell.remove());
    }
  }
}
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll(".fold:not([open])")];
  for (const fold of opened) fold.open = true;
  for (const scroll of document.querySelectorAll(".scroll:not(.scroll *, :has(+ .panels, + .fold))")) {
    cutIntoPanels(scroll.querySelector("table"));
  }
});
addEventListener("afterprint", () => {
  for (const fold of opened) fold.open = false;
  for (const panels of document.querySelectorAll(".panels")) panels.remove();
});

// Adds a penalty slider under each path figure. Without scripts, the figure stands alone.
for (const figure of document.querySelectorAll("figure[data-slider]")) {
  const trace = JSON.parse(figure.dataset.slider);

  const cursor = add(figure.querySelector(".picture"), "div", { className: "cursor" });
  cursor.style.top = `${100 * trace.top}%`;
  cursor.style.height = `${100 * trace.height}%`;

  const panel = add(figure, "div", { className: "slider" });
  const label = add(panel, "label", { textContent: "Move the penalty to read the standardised slopes" });
  const input = add(label, "input", { type: "range", max: trace.left.length - 1, value: trace.start });
  const readouts = [trace.readings, trace.slopes].flatMap((series) => {
    const list = add(panel, "dl");
    return series.map(([name, values]) => {
      const pair = add(list, "div");
      add(pair, "dt", { textContent: name });
      return [add(pair, "dd"), values];
    });
  });

  input.oninput = () => {
    cursor.style.left = `calc(${100 * trace.left[input.value]}% - 3.5px)`;
    for (const [cell, values] of readouts) cell.textContent = values[input.value];
    const spoken = trace.readings.map(([name, values]) => `${name} ${values[input.value]}`);
    input.setAttribute("aria-valuetext", spoken.join(", "));
  };
  // Else Back would restore the thumb, after this script has run, and not the readout.
  input.autocomplete = "off";
  input.oninput();
}
