
// One trial: the three lines that html.py embeds for it.

function readTranscripts() {
  const lines = $("transcripts").textContent.split("\n");
  const records = new Map();
  for (let at = 0; at + 2 < lines.length; at += 3) {
    const grade = JSON.parse(lines[at]);
    const record = { grade, trace: lines[at + 1], changes: lines[at + 2] };
    records.set(transcriptKey(grade.case, grade.trial.trace), record);
  }
  return records;
}

const transcriptKey = (caseId, traceId) => (traceId == null ? null : `${caseId}\n${traceId}`);

// JavaScript would round a long order number.
function keepDigits(_key, value, context) {
  const inexact = Number.isInteger(value) && !Number.isSafeInteger(value);
  return inexact && context ? JSON.rawJSON(context.source) : value;
}

function asText(value) {
  if (typeof value === "string") return value;
  const indented = JSON.stringify(value ?? null, null, 2);
  return indented.length > 120 ? indented : indented.replace(/\n */g, " ");
}

function entry(label, kind, ...children) {
  return el(`div.entry.${kind}`, el("div.label", label), el("div.body", ...children));
}

function drawInput(given) {
  return [given ?? []].flat().map((each) => {
    const [role, content] = each?.role ? [asText(each.role), each.content] : ["user", each];
    return entry(role, "user", longText(asText(content)));
  });
}

function drawStep(step, { stepLabels, stepTags }) {
  const tags = Object.entries(stepTags)
    .filter(([name]) => step[name])
    .map(([name, [tag, colour]]) => el(`span.tag.${colour}`, tag.replace("{}", () => step[name])));
  const tool = { tool_call: step.args ?? {}, tool_result: step.content ?? null };
  const body =
    step.type in tool
      ? [el("b.tool", step.name), ...tags, longText(asText(tool[step.type]), "pre")]
      : [longText(asText(step.content || "(blank)")), ...tags];
  return entry(stepLabels[step.type], step.type, ...body);
}

function drawCheck({ check, status, reason, concern, expected, actual }) {
  const sides = Object.entries({ expected, actual })
    .filter(([, side]) => typeof side === "string" && status !== "pass")
    .map(([name, side]) => el("div", el("div.label", name), longText(side || "(blank)", "pre")));
  const tag = concern && concern !== "function" && el("span.tag", concern);
  const says = el("div", el("b", check), " ", longText(reason, "span.text"), tag);
  return el("div.check", mark(status), el("div", says, sides.length && el("div.sides", sides)));
}

function drawChecks(checks) {
  const failedFirst = checks.toSorted((a, b) => (a.status === "pass") - (b.status === "pass"));
  return checks.length ? [el("h3", "Checks"), ...failedFirst.map(drawCheck)] : [];
}

function drawState(changes) {
  if (!changes) return [];
  const rows = changes.map((change) => change.map((text) => [text, "code", null, null]));
  const table = rows.length && el("div.diff", drawTable(["Path", "Before", "After"], rows));
  return [el("h3", "State"), table || el("p.label", "Nothing changed.")];
}

function drawFacts({ latency, ttft, tokens, cost, model }) {
  const short = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  const time = (value) => (value < 1 ? `${short(value * 1000)} ms` : `${short(value)} s`);
  const facts = [
    latency != null && time(latency),
    ttft != null && `first token after ${time(ttft)}`,
    tokens != null && counted(tokens, "token"),
    cost != null && `$${short(cost)}`,
    model,
  ];
  return el("span.label", facts.filter(Boolean).join(" · "));
}

function drawTranscript({ grade, trace: line, changes }, report) {
  const trace = JSON.parse(line, keepDigits);
  const remarks = Object.entries(report.remarks)
    .map(([name, remark]) => [[trace[name] || []].flat().join(", "), remark])
    .filter(([value]) => value)
    .map(([value, remark]) => entry("note", "note", longText(remark.replace("{}", () => value))));
  return [
    ...drawChecks(grade.checks),
    el("h3", "Transcript", drawFacts(grade.trial)),
    ...drawInput(trace.input),
    ...(trace.steps ?? []).map((step) => drawStep(step, report)),
    ...(trace.retrieved ?? []).map((each) => entry("retrieved", "plan", longText(asText(each)))),
    ...remarks,
    ...drawState(JSON.parse(changes)),
  ];
}

// The words of a transcript without JSON's keys, which every transcript shares.
function transcriptWords({ grade, trace }) {
  const words = (value) =>
    value && typeof value === "object" ? Object.values(value).map(words).join("\n") : (value ?? "");
  const { input, steps = [], error } = JSON.parse(trace);
  const said = steps.map((step) => [step.name, step.args, step.content, step.fault]);
  return words([input, said, error, grade.checks.map((check) => check.reason)]);
}
