// What runs in the page: search, filters, the selection panel, zoom and the theme. It never parses text as markup.
export const SCRIPT: string = String.raw`
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = one("#search");
const panel = one("#panel");
const graph = one("#graph svg");
const idlePanel = panel && [...panel.childNodes];
let dragged = false;
const texts = new Map(all("[data-row]").map((row) => [row, row.textContent.toLowerCase()]));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let total = 0;
  for (const section of all("section")) {
    const only = one("[data-filter][aria-pressed=true]", section)?.dataset.filter;
    let count = 0;
    for (const row of all("[data-row]", section)) {
      row.hidden = (only !== undefined && row.dataset.row !== only) || !words.every((word) => texts.get(row).includes(word));
      if (!row.hidden) count++;
    }
    section.hidden = words.length > 0 && count === 0 && only === undefined;
    one('nav a[href="#' + section.id + '"] b').textContent = words.length > 0 && count > 0 ? count : "";
    total += count;
  }
  for (const row of graph ? all("[data-component]") : []) {
    nodeOf(row.dataset.component).classList.toggle("found", words.length > 0 && !row.hidden);
  }
  document.body.classList.toggle("searching", words.length > 0);
  if (graph && one(".found", graph)) centre(one(".found", graph));
  const matches = total === 1 ? "1 match" : total + " matches";
  one("#matches").textContent = words.length === 0 ? "" : matches;
}

const nodeOf = (id) => one('.node[data-show="' + id + '"]', graph);

// The arrows that the layout left out are drawn straight, behind the boxes, while one of their ends is chosen.
function drawImplied(ids) {
  for (const old of all(".implied", graph)) old.remove();
  const make = (name, attributes) => {
    const element = document.createElementNS(graph.namespaceURI, name);
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    return element;
  };
  for (const id of ids.filter((id) => !one('[data-show="' + id + '"]', graph))) {
    const { related, kind } = document.getElementById(id).dataset;
    const [from, to] = related.split(" ").map((end) => nodeOf(end).getBBox());
    const x = from.x + from.width / 2;
    const y = from.y + from.height / 2;
    const dx = to.x + to.width / 2 - x;
    const dy = to.y + to.height / 2 - y;
    const length = Math.hypot(dx, dy) * (1 - Math.min(to.width / 2 / Math.abs(dx), to.height / 2 / Math.abs(dy)));
    const transform = "translate(" + x + " " + y + ") rotate(" + (Math.atan2(dy, dx) * 180) / Math.PI + ")";
    const arrow = make("g", { class: "edge implied " + kind, "data-show": id, transform });
    const d = "M0 0H" + length;
    const points = [length, 0, length - 7, -2.5, length - 7, 2.5].join(" ");
    arrow.append(make("path", { d, class: "reach" }), make("path", { d }), make("polygon", { points }));
    one(".graph", graph).prepend(arrow);
  }
}

function centre(element) {
  const view = graph.parentElement;
  const box = element.getBoundingClientRect();
  const frame = view.getBoundingClientRect();
  view.scrollBy(box.x + box.width / 2 - frame.x - frame.width / 2, box.y + box.height / 2 - frame.y - frame.height / 2);
}

function show(id) {
  const template = id && document.getElementById(id);
  const related = new Set(template ? [id, ...template.dataset.related.split(" ")] : []);
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...(template ? [template.content.cloneNode(true)] : idlePanel));
  panel.scrollTop = 0;
  if (graph) drawImplied([...related].filter((other) => other.startsWith("d")));
  one(".canvas").classList.toggle("chosen", Boolean(template));
  for (const item of all(".canvas [data-show]")) {
    item.classList.toggle("related", related.has(item.dataset.show));
    item.classList.toggle("selected", item.dataset.show === id);
  }
  if (hadFocus) panel.focus({ preventScroll: true });
}

function zoom(factor) {
  const view = graph.parentElement;
  const width = graph.getBoundingClientRect().width;
  const x = view.scrollLeft + view.clientWidth / 2;
  const y = view.scrollTop + view.clientHeight / 2;
  graph.style.width = Math.max(200, width * factor) + "px";
  view.scrollTo(x * factor - view.clientWidth / 2, y * factor - view.clientHeight / 2);
}

function fit(least) {
  const view = graph.parentElement;
  const { width, height } = graph.viewBox.baseVal;
  const scale = Math.min((view.clientWidth - 24) / width, (view.clientHeight - 24) / height);
  graph.style.width = width * Math.min(1.15, Math.max(least, scale)) + "px";
}

// At first the graph fits its frame, unless that would make its words too small to read.
if (graph) {
  fit(0.75);
  centre(one(".edge.forbidden", graph) ?? one(".node.touched", graph) ?? graph);
  graph.parentElement.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons !== 1 || pointerType !== "mouse" || Math.abs(movementX) + Math.abs(movementY) < 2) return;
    graph.parentElement.scrollBy(-movementX, -movementY);
    dragged = true;
  });
  addEventListener("pointerdown", () => (dragged = false));
}
// A thin arrow is hard to hit, so each gets a wide invisible twin.
for (const line of all("#graph .edge path")) line.before(Object.assign(line.cloneNode(), { classList: "reach" }));

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    search.value = "";
    for (const button of all("[data-filter]")) button.ariaPressed = "false";
    filter();
  }
  if (target.matches("details")) target.open = true;
  target.scrollIntoView({ block: target.matches("section") ? "start" : "center" });
}

function activate(target, byKeyboard) {
  const { show: id, view, zoom: factor, filter: value } = target.dataset;
  if (id) {
    show(target.classList.contains("selected") && !byKeyboard ? undefined : id);
    if (graph && !graph.contains(target)) centre(one(".selected", graph) ?? graph);
    if (target.closest("table:not(.matrix)")) one(".explorer").scrollIntoView({ block: "nearest" });
    if (byKeyboard) panel.focus({ preventScroll: true });
  } else if (factor === "fit") fit(0);
  else if (factor) zoom(Number(factor));
  else if (view) {
    for (const button of all("[data-view]")) button.ariaPressed = String(button === target);
    for (const other of all(".view")) other.hidden = other.id !== view;
    one(".zoom")?.toggleAttribute("hidden", view !== "graph");
  } else if (value !== undefined) {
    const pressed = target.ariaPressed !== "true";
    for (const button of all("[data-filter]", target.closest("section"))) button.ariaPressed = String(pressed && button === target);
    filter();
  } else if (target.id === "theme") {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  }
}

addEventListener("click", (event) => {
  if (dragged && event.detail > 0) return;
  const target = event.target.closest("button, [data-show]");
  if (target) activate(target, event.detail === 0);
  else if (event.target.closest("#graph")) show();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) search.focus();
  else if (event.key === "Escape") {
    const selected = panel?.contains(event.target) && one("#graph .node.selected, #graph .node.related");
    search.value = "";
    filter();
    if (panel) show();
    if (selected) selected.focus();
  } else if ((event.key === "Enter" || event.key === " ") && event.target.matches("g[data-show]")) activate(event.target, true);
  else return;
  event.preventDefault();
});
search.addEventListener("input", filter);
addEventListener("hashchange", reveal);
reveal();
`;
