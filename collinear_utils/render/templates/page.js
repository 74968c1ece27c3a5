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

// Adds a penalty slider under each path figure. Without scripts, the figure stands alone.
for (const figure of document.querySelectorAll("figure[data-slider]")) {
  const trace = JSON.parse(figure.dataset.slider);
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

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
  };
  input.oninput();
}
