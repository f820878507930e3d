// What became of each run, and what it added and retracted.

import { refresh } from "./address.js";
import { count, factCells, html, link, pager, soft, table, time } from "./dom.js";
import { api } from "./server.js";

const SECONDS_BETWEEN_LOOKS = 5;
const change = (kind, number) => (number ? html("span", { class: kind }, (kind === "added" ? "+" : "−") + count(number)) : "");

function watch(listed, signal) {
  if (listed.some(({ state }) => state === "running")) setTimeout(() => signal.aborted || refresh(), 1000 * SECONDS_BETWEEN_LOOKS);
}

export async function runs(_, signal) {
  const listed = await api("runs", {}, signal);
  const rows = listed.map(({ id, command, started, state, report }) => [
    link(time(started), "run", { id }),
    command,
    html("span", { class: state }, state),
    change("added", report.facts?.added),
    change("retracted", report.facts?.retracted),
    report.facts ? count(report.facts.published) : "",
  ]);
  watch(listed, signal);
  return [html("h1", {}, "Runs"), table(["started", "command", "state", "added", "retracted", "facts"], rows)];
}

export async function run(parameters, signal) {
  const [found, { prefect }] = await Promise.all([api("run", parameters, signal), api("status", {}, signal)]);
  const { report, facts } = found, changed = (report.relations ?? []).filter((one) => one.added || one.retracted);
  const inPrefect = prefect && report.flow_run && html("a", { href: `${prefect}/runs/flow-run/${report.flow_run}`, target: "_blank", rel: "noreferrer" }, "Open in Prefect ↗");
  const counts = changed.map((one) => [one.label, change("added", one.added), change("retracted", one.retracted)]);
  const rows = facts.map((fact) => [html("span", { class: fact.change }, fact.change), ...factCells(fact), fact.confidence]);
  watch([found], signal);
  return [
    html("h1", {}, `Run ${found.id}`),
    html("p", {}, html("span", { class: "badge" }, found.state), ` The command ${found.command} started on ${time(found.started)}. `, inPrefect),
    html("p", { class: found.state }, outcome(found, changed)),
    changed.length > 0 && [
      table(["relation", "added", "retracted"], counts),
      rows.length ? table(["", "subject", "relation", "object", "confidence"], rows) : soft("Its facts are not kept."),
      pager("run", parameters, facts),
    ],
  ];
}

function outcome({ state, report }, changed) {
  if (report.restored) return ["It restored the graph of ", link(report.restored, "run", { id: report.restored }), "."];
  return {
    running: "It has not published yet.",
    interrupted: "It was stopped before it could publish.",
    failed: `It published nothing. ${report.error}`,
    "rolled back": "A rollback has undone what it did.",
    completed: changed.length ? "" : "It added and retracted no fact.",
  }[state];
}
