// Shows the view that the address names, and keeps the header's counts current.

import { address, rememberScroll } from "./address.js";
import { mends, verdicts } from "./decisions.js";
import { documentView } from "./document.js";
import { count, problem, put } from "./dom.js";
import { entity, search } from "./entities.js";
import { fact } from "./fact.js";
import { facts } from "./facts.js";
import { review } from "./review.js";
import { run, runs } from "./runs.js";
import { api, latest } from "./server.js";
import { sparql } from "./sparql.js";
import { tryText } from "./try.js";

const FOLLOWING = { entity, fact, facts, document: documentView, verdicts, mends, runs, run }; // shown anew with each graph
const VIEWS = { search, review, sparql, try: tryText, ...FOLLOWING };
const SECTIONS = { entity: "search", fact: "search", document: "search", run: "runs" };
const main = document.querySelector("main");
const nextView = latest();
let shownRun, timer, isLoading;

// A view gets its parameters, and a signal for when it is left. It gives the nodes to show.
async function show({ inPlace }) {
  const signal = nextView(), [given, parameters] = address();
  const name = Object.hasOwn(VIEWS, given) ? given : "search";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${SECTIONS[name] ?? name}` ? "page" : null;
  }
  main.ariaBusy = isLoading = true;
  const parts = await VIEWS[name](parameters, signal).catch(problem);
  if (signal.aborted) return;
  const top = inPlace ? scrollY : history.state?.top;
  put(main, parts);
  main.ariaBusy = isLoading = false;
  main.querySelector("[autofocus]")?.focus({ preventScroll: true });
  const target = main.querySelector(".focus");
  if (top === undefined && target) target.scrollIntoView({ block: "center" });
  else scrollTo(0, top ?? 0);
}

const isTyping = () => document.querySelector("dialog[open], main :is(input, select):focus") || !getSelection().isCollapsed;

async function poll() {
  const line = document.getElementById("status");
  let status = {};
  try {
    status = await api("status");
    Object.assign(document.getElementById("prefect"), { href: status.prefect, hidden: !status.prefect });
    const counts = () => `${count(status.published, "fact")} · ${count(status.new)} new to the KB`;
    line.textContent = status.problem || (status.pending ? "Publishing…" : counts());
    shownRun ??= status.run ?? "";
    if (shownRun !== (status.run ?? "") && !isTyping() && !isLoading) {
      shownRun = status.run;
      if (Object.hasOwn(FOLLOWING, address()[0])) show({ inPlace: true });
      else dispatchEvent(new Event("graph"));
    }
  } catch (error) {
    line.textContent = error.message;
  }
  clearTimeout(timer);
  timer = setTimeout(poll, status.pending ? 400 : 2000);
}

history.scrollRestoration = "manual";
for (const event of ["click", "scrollend"]) addEventListener(event, () => isLoading || rememberScroll(), { capture: true });
addEventListener("hashchange", () => {
  document.getElementById("notice").replaceChildren();
  show({ inPlace: false });
});
addEventListener("refresh", () => show({ inPlace: true }));
addEventListener("posted", poll);
show({ inPlace: false });
poll();
