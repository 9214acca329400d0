// Building the page. Users' text only ever enters it as text nodes and attribute values.
const SHAPES = new Set(["svg", "line", "circle", "polyline", "text", "title"]);
const present = children => children.flat(Infinity).filter(x => x || x === 0);

function make(tag, attributes, ...children) {
  const node = SHAPES.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

const byId = id => document.getElementById(id);

function fill(id, ...children) {
  byId(id).replaceChildren(...present(children));
  byId(id).hidden = !byId(id).firstChild;
}

// A control's key lets it keep the focus when the page is drawn again.
const button = (key, onclick, attributes, ...children) =>
  make("button", { type: "button", "data-key": key, onclick, ...attributes }, children);

function select(key, label, options, chosen, choose) {
  const node = make("select", { "data-key": key, "aria-label": label, onchange: () => choose(node.value) },
    options.map(([value, name]) => make("option", { value }, name)));
  node.value = chosen;
  return make("label", {}, make("span", {}, label), node);
}

const NUMBERS = new Intl.NumberFormat("en");
const whole = n => NUMBERS.format(n);
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const signed = (x, digits = 2) => (x < 0 ? "−" : "+") + Math.abs(x).toFixed(digits);
const percent = x => (x > 0 && x < 0.0005 ? "<0.1%" : `${(100 * x).toFixed(x && x < 0.0995 ? 1 : 0)}%`);
const capital = name => name.charAt(0).toUpperCase() + name.slice(1);
const heading = (title, note) => make("h2", {}, title, note && make("small", {}, note));
