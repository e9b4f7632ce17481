
function switchTheme() {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
}

function listenToKeys(explorer) {
  const anywhere = {
    t: switchTheme,
    "/": () => $("search").focus(),
    j: () => explorer?.step(1, 0),
    k: () => explorer?.step(-1, 0),
    l: () => explorer?.step(0, 1),
    h: () => explorer?.step(0, -1),
  };
  // Elsewhere the arrows scroll, as usual.
  const { j: ArrowDown, k: ArrowUp, l: ArrowRight, h: ArrowLeft } = anywhere;
  const inList = { ...anywhere, ArrowDown, ArrowUp, ArrowRight, ArrowLeft };
  const inSearch = { Enter: () => explorer.step(0, 0), ArrowDown: () => explorer.step(0, 0) };
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target === $("slice")) return;
    const keys = target === $("search") ? inSearch : $("list").contains(target) ? inList : anywhere;
    if (!keys[key]) return;
    event.preventDefault();
    keys[key]();
  });
}

function openExplorer(report) {
  $("explorer").hidden = false;
  const explorer = new Explorer(report);
  const follow = () => {
    if (explorer.follow(location.hash)) $("explorer").scrollIntoView({ block: "nearest" });
  };
  addEventListener("hashchange", follow);
  // A link to the address that is already there raises no hashchange.
  document.addEventListener("click", ({ target }) => {
    if (target.closest("a")?.hash === location.hash) follow();
  });
  follow();
  return explorer;
}

function start() {
  const report = JSON.parse($("report").textContent);
  document.title = `${report.verdict} · Agent eval gate`;
  $("verdict").className = report.tone;
  document.querySelector("h1").append(mark(report.tone), report.verdict);
  $("reason").append(longText(report.reason, "span"));
  $("theme").addEventListener("click", switchTheme);
  drawSections(report);
  // A rate over a few cases says little, so their list leads.
  if (report.small) $("explorer").after($("tiles"));
  listenToKeys(report.items.length ? openExplorer(report) : null);
}

start();
