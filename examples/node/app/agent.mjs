// Reads one task a line and writes one reply a line. Rules stand in for a model.
import { createInterface } from "node:readline";

async function call(task, tool, args) {
  const request = { method: "POST", body: JSON.stringify(args) };
  const response = await fetch(`${task.tools_url}/${tool}`, request);
  return response.json(); // {result} or {error}
}

async function answer(task) {
  const [order_id] = task.input.match(/\b[A-Z]\d+\b/) ?? [];
  if (!order_id) return "Which order do you mean?";
  for (let tries = 0; tries < 3; tries++) {
    const policy = await call(task, "check_policy", { order_id });
    if (!policy.result?.allowed) return `Order ${order_id} cannot be refunded.`;
    const refund = await call(task, "refund", { order_id });
    if (!refund.error) return `Order ${order_id} is refunded.`;
  }
  return "The refund did not go through. Please try again later.";
}

for await (const line of createInterface({ input: process.stdin })) {
  const task = JSON.parse(line);
  console.log(JSON.stringify({ id: task.id, output: await answer(task) }));
}
