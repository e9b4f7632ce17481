
// The case-by-trial grid, its filters, and the chosen trial beside it.

const WORST_FIRST = ["fail", "unknown", "pass"];
const TRIALS_IN_A_ROW = 12;
const FILTERS = {
  All: () => true,
  Failed: (item) => item.outcome === "fail",
  Flaky: (item) => item.outcome === "flaky",
  "Not measured": (item) => item.outcome === "unknown",
  Passed: (item) => item.outcome === "pass",
  Critical: (item) => item.labels.includes("critical"),
  Canaries: (item) => item.kind === "canary",
};

function readItem([kind, id, outcome, slice, labels, trials, reruns, failure]) {
  const named = (noun) => (each, index) => ({
    name: `${noun} ${index + 1}`,
    rerun: noun === "rerun",
    status: each[0],
    key: transcriptKey(id, each[1]),
  });
  const all = [...trials.map(named("trial")), ...reruns.map(named("rerun"))];
  return { kind, id, outcome, slice, labels, failure, trials: all };
}

class Explorer {
  constructor(report) {
    this.report = report;
    this.transcripts = readTranscripts();
    this.items = report.items.map(readItem);
    this.filter = "All";
    this.drawControls();
    this.drawList();
  }

  drawControls() {
    for (const [name, keeps] of Object.entries(FILTERS)) {
      const count = this.items.filter(keeps).length;
      const chip = button(name, () => this.drawList(name));
      chip.append(el("span.label", count.toLocaleString("en")));
      chip.value = name;
      if (count) $("filters").append(chip);
    }
    const slices = [...new Set(this.items.map((item) => item.slice).filter(Boolean))].sort();
    $("slice").append(new Option("Every slice", ""), ...slices.map((name) => new Option(name, name)));
    $("slice").hidden = !slices.length;
    $("slice").addEventListener("change", () => this.drawList());
    $("search").addEventListener("input", () => this.drawList());
    const trials = this.items.flatMap((item) => item.trials);
    const absent = trials.filter((trial) => trial.key && !this.transcripts.has(trial.key)).length;
    if (absent) $("left-out").append(`${counted(absent, "transcript")} left out of this file`);
  }

  words(item) {
    const records = item.trials.map((trial) => this.transcripts.get(trial.key)).filter(Boolean);
    const reasons = item.failure?.checks.map((check) => check.reason) ?? [];
    const parts = [item.id, item.slice, ...item.labels, ...reasons, ...records.map(transcriptWords)];
    return parts.join("\n").toLowerCase();
  }

  drawList(filter = this.filter) {
    this.filter = filter;
    for (const chip of $("filters").children) chip.ariaPressed = chip.value === filter;
    const query = $("search").value.trim().toLowerCase();
    const slice = $("slice").value;
    this.shown = this.items.filter(
      (item) =>
        FILTERS[filter](item) &&
        (!slice || item.slice === slice) &&
        (!query || (item.words ??= this.words(item)).includes(query)),
    );
    this.rows = new Map();
    $("list").replaceChildren();
    $("list").scrollTop = 0;
    this.drawRowsUpTo = inBatches($("list"), this.shown, 100, (item) => this.drawRow(item));
    const total = this.items.length.toLocaleString("en");
    $("count").textContent = `${this.shown.length.toLocaleString("en")} of ${total} shown`;
    if (this.shown.includes(this.item)) this.choose(this.item, this.trial);
    else this.choose(this.shown[0]);
  }

  drawRow(item) {
    const about = [item.slice, ...item.labels].filter(Boolean).join(" · ");
    const name = link({ [item.kind]: item.id }, "a.name", el("code", item.id), el("span.label", about));
    const more = item.trials.length - TRIALS_IN_A_ROW;
    const squares = this.drawSquares(item, item.trials.slice(0, TRIALS_IN_A_ROW));
    // One stop for the Tab key in a row; the transcript has the same squares.
    for (const square of squares) square.tabIndex = -1;
    const row = el("div.row", name, el("span.squares", squares, more > 0 && el("span.label", `+${more}`)));
    this.rows.set(item, row);
    return row;
  }

  drawSquares(item, trials) {
    return trials.map(({ name, status, rerun }, index) => {
      const selector = `a.square.${status}${rerun ? ".rerun" : ""}`;
      const square = link({ [item.kind]: item.id, trial: index + 1 }, selector, MARKS[status]);
      square.title = square.ariaLabel = `${name}: ${status}`;
      return square;
    });
  }

  // Without a trial's place, opens the trial that explains the outcome.
  choose(item, place) {
    this.rows.get(this.item)?.removeAttribute("aria-current");
    this.item = item;
    if (!item) return $("detail").replaceChildren(el("p.label", "Nothing matches."));
    const telling = WORST_FIRST.map((status) => item.trials.findIndex((each) => each.status === status));
    this.trial = item.trials[place] ? place : telling.find((index) => index >= 0);
    this.drawRowsUpTo(this.shown.indexOf(item) + 1);
    const row = this.rows.get(item);
    row.ariaCurrent = true;
    const list = $("list");
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
    $("detail").replaceChildren(filled(el("div"), {}, this.drawDetail(item, item.trials[this.trial])));
    $("detail").scrollTop = 0;
  }

  drawDetail(item, trial) {
    const squares = this.drawSquares(item, item.trials);
    if (trial) squares[this.trial].ariaCurrent = true;
    const { place, command, checks = [] } = item.failure ?? {};
    const record = this.transcripts.get(trial?.key);
    const absent = trial?.key
      ? "This transcript is not in this file, which keeps a limited amount, failures first. " +
        "agent-eval-gate show prints it from the run's folder."
      : "This trial never ran.";
    return [
      el("h2", mark(item.outcome), el("code", item.id), item.labels.map((each) => el("span.tag", each))),
      el("div.trials", el("span.squares", squares), el("span.label", [trial?.name, place].filter(Boolean).join(" · "))),
      command && el("pre.command", command),
      ...(record
        ? drawTranscript(record, this.report)
        : [el("p.absent", absent), ...drawChecks(trial?.status === "pass" ? [] : checks)]),
    ];
  }

  // Opens what the address names, and says whether it named anything.
  follow(hash) {
    const named = new URLSearchParams(hash.slice(1));
    const item = this.items.find((each) => named.get(each.kind) === each.id);
    if (!item) return false;
    if (!this.shown.includes(item)) {
      $("search").value = $("slice").value = "";
      this.drawList("All");
    }
    this.choose(item, Number(named.get("trial")) - 1);
    return true;
  }

  step(cases, trials) {
    const item = this.shown[this.shown.indexOf(this.item) + cases];
    if (!item || (trials && !item.trials[this.trial + trials])) return;
    this.choose(item, trials ? this.trial + trials : undefined);
    const named = { [item.kind]: item.id, ...(trials ? { trial: this.trial + 1 } : {}) };
    history.replaceState(null, "", `#${new URLSearchParams(named)}`);
    this.rows.get(item).firstChild.focus({ preventScroll: true });
    $("explorer").scrollIntoView({ block: "nearest" });
  }
}
