"use strict";

// Text reaches the page only as text nodes, which `append` makes of strings.

const MARKS = { pass: "✓", fail: "✕", flaky: "~", unknown: "?" };
const $ = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

// `el("p.a.b", …)` is a paragraph of the classes a and b.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = classes.length ? { class: classes.join(" ") } : {};
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function link(parameters, selector, ...children) {
  return filled(el(selector), { href: `#${new URLSearchParams(parameters)}` }, children);
}

function button(label, onClick) {
  const node = filled(el("button"), { type: "button" }, [label]);
  node.addEventListener("click", () => onClick(node));
  return node;
}

function mark(tone) {
  return filled(el(`span.mark.${tone}`), { role: "img", "aria-label": tone }, [MARKS[tone]]);
}

// Draws a first batch of items, and the next each time that the reader asks.
function inBatches(parent, items, size, draw, wrap = (more) => more) {
  let drawn = 0;
  const ask = button("", () => drawUpTo(drawn + size * 10));
  const more = wrap(ask);
  more.classList.add("more");
  function drawUpTo(count) {
    more.remove();
    for (; drawn < Math.min(count, items.length); drawn++) parent.append(draw(items[drawn]));
    ask.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
    if (drawn < items.length) parent.append(more);
  }
  drawUpTo(size);
  return drawUpTo;
}

// Laying out a long reply takes long, so its end waits for a click.
function longText(text, selector = "div.text") {
  const most = 4000;
  const node = el(selector, text.slice(0, most));
  if (text.length > most) {
    const label = `Show all ${counted(text.length, "character")}`;
    node.append("… ", button(label, () => node.replaceChildren(text)));
  }
  return node;
}
