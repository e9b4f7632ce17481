
// The sections of outline.py: a title, sentences, columns, rows and a kind.

function drawCell(cell) {
  if (typeof cell === "string") return longText(cell, "span");
  const [text, style, size, caseId] = cell;
  if (style === "bar") {
    const fill = el("i");
    fill.style.width = `${Math.min(size, 1) * 100}%`;
    return el("span.bar", el("span", text), el("span.track", fill));
  }
  const node =
    style === "code" ? longText(text, "code") : el("span.status", mark(style), el("span", text));
  if (caseId === null) return node;
  return filled(link({ case: caseId }, "a", node), { title: caseId }, []);
}

function drawTable(columns, rows) {
  const body = el("tbody");
  const drawRow = (row) => el("tr", row.map((cell) => el("td", drawCell(cell))));
  const across = (more) => el("tr", filled(el("td"), { colspan: rows[0].length }, [more]));
  inBatches(body, rows, 15, drawRow, across);
  const head = columns.length && el("thead", el("tr", columns.map((name) => el("th", name))));
  return el("div.scrolls", el("table", head, body));
}

function drawSection([title, lines, columns, rows, kind], chart) {
  const sentences = el("div.sentences");
  inBatches(sentences, lines, 15, (line) => longText(line, "p"));
  const table = rows.length && drawTable(columns, rows);
  const card = el(`section.card.${kind}`, el("h2", title), chart, lines.length && sentences, table);
  if (columns.length > 5) card.classList.add("wide");
  return card;
}

function drawTile([label, value, detail]) {
  const shown = el(/\d/.test(value) ? "div.value" : "div.value.absent", value);
  return el("div.card.tile", el("div.label", label), shown, el("div.label", detail));
}

function drawRepeats(passAtK, passHatK) {
  const ks = Object.keys(passAtK).map(Number);
  if (ks.length < 2) return null;
  const lowest = Math.min(...Object.values(passAtK), ...Object.values(passHatK));
  const floor = Math.min(Math.floor(lowest * 5) / 5, 0.8);
  const x = (k) => 56 + ((k - ks[0]) / (ks.at(-1) - ks[0])) * 280;
  const y = (rate) => 122 - ((rate - floor) / (1 - floor)) * 100;
  const axis = [floor, (floor + 1) / 2, 1].flatMap((rate) => [
    svg("line", { x1: 48, x2: 344, y1: y(rate), y2: y(rate) }),
    svg("text", { x: 42, y: y(rate) + 4, "text-anchor": "end" }, `${Math.round(rate * 100)}%`),
  ]);
  const ticks = ks
    .filter((_, index) => index % Math.ceil(ks.length / 8) === 0)
    .map((k) => svg("text", { x: x(k), y: 142, "text-anchor": "middle" }, `k=${k}`));
  const curve = (rates, name, kind, nudge) => {
    const dots = Object.entries(rates).map(([k, rate]) => [x(Number(k)), y(rate)]);
    return svg(
      "g",
      { class: kind },
      svg("polyline", { points: dots.join(" ") }),
      dots.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
      dots.length && svg("text", { x: 350, y: dots.at(-1)[1] + nudge }, name),
    );
  };
  const curves = [curve(passAtK, "pass@k", "any", -2), curve(passHatK, "pass^k", "all", 11)];
  const frame = { viewBox: "0 0 410 150", role: "img", "aria-label": "pass@k against pass^k" };
  return svg("svg", frame, axis, ticks, curves);
}

function drawSections(report) {
  for (const section of report.notices) $("notices").append(drawSection(section));
  for (const section of report.figures) {
    const [, , , rows, kind] = section;
    const chart = kind === "repeats" && drawRepeats(report.passAtK, report.passHatK);
    if (kind === "overview") $("tiles").append(...rows.map(drawTile));
    else $("figures").append(drawSection(section, chart));
  }
}
