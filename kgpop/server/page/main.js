// Shows the view that the address names, and keeps the header's counts current.

import { api, count, html } from "./dom.js";
import { entity, search } from "./entities.js";
import { fact, review } from "./facts.js";
import { run, runs } from "./runs.js";
import { sparql } from "./sparql.js";

const VIEWS = { search, entity, fact, review, runs, run, sparql };
const SECTIONS = { entity: "search", fact: "search", run: "runs" };
const FOLLOW_THE_GRAPH = ["entity", "fact", "runs"];
const main = document.querySelector("main");
let leaving = new AbortController();
let shownRun, timer;

function address() {
  const [name, query] = location.hash.slice(1).split("?");
  return [Object.hasOwn(VIEWS, name) ? name : "search", Object.fromEntries(new URLSearchParams(query))];
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, parameters] = address();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${SECTIONS[name] ?? name}` ? "page" : null;
  }
  const parts = await VIEWS[name](parameters, signal).catch((error) => [html("p", { class: "error" }, error.message)]);
  if (signal.aborted) return;
  main.replaceChildren(...parts);
  main.querySelector("[autofocus]")?.focus();
}

async function poll() {
  const line = document.getElementById("status");
  let status = {};
  try {
    status = await api("status");
    Object.assign(document.getElementById("prefect"), { href: status.prefect, hidden: !status.prefect });
    const counts = `${count(status.published)} facts · ${count(status.new)} new to the KB`;
    line.textContent = status.problem || (status.pending ? "Publishing verdicts…" : counts);
    if (status.run !== shownRun && shownRun && FOLLOW_THE_GRAPH.includes(address()[0])) show();
    shownRun = status.run;
  } catch (error) {
    line.textContent = error.message;
  }
  clearTimeout(timer);
  timer = setTimeout(poll, status.pending ? 400 : 4000);
}

addEventListener("hashchange", show);
addEventListener("verdict", poll);
show();
poll();
