// The review queue. A key acts on the card that is shown, and while one is being fetched there is none.

import { button, html, problem, put, row, soft, tripleOf } from "./dom.js";
import { describe } from "./fact.js";
import { correct } from "./mending.js";
import { api, judge } from "./server.js";

const idOf = (triple) => JSON.stringify(tripleOf(triple));
const skipped = new Set(), judged = []; // they outlast a visit to a document

export async function review(_, signal) {
  const place = html("div"), failure = html("div");
  let card = null, isBusy = false;

  async function show(triple) {
    card = null;
    try {
      const next = triple ?? (await api("queue", { count: skipped.size + 1 }, signal)).find((one) => !skipped.has(idOf(one)));
      if (next) return draw(await api("fact", next, signal));
      const again = skipped.size > 0 && button("Go through the skipped ones", () => work(() => (skipped.clear(), show())));
      put(place, soft("Nothing is left to review."), row(again, buttons("u")));
    } catch (error) {
      put(place, problem(error), row(button("Try again", () => work(show)), buttons("u")));
    }
  }
  function draw(found) {
    card = found.evidence.length ? found : null;
    put(place, describe(found, row(buttons(card ? "arscu" : "su"))));
  }
  async function give(verdict) {
    const seen = card;
    if (!seen) return;
    try {
      judged.push({ ...tripleOf(seen), ...(await judge(seen, verdict, true)) });
    } catch (error) {
      await show(tripleOf(seen));
      throw error;
    }
    await show();
  }
  function skip() {
    if (card) skipped.add(idOf(card));
    return show();
  }
  async function undo() {
    const last = judged.pop();
    if (last) await judge(last, null).finally(() => show(tripleOf(last)));
  }
  async function work(action) {
    if (isBusy) return;
    isBusy = true;
    put(failure);
    await Promise.try(action).catch((error) => put(failure, problem(error)));
    isBusy = false;
  }
  const ACTIONS = {
    a: ["Accept", () => give("accept"), "accept"],
    r: ["Reject", () => give("reject"), "reject"],
    s: ["Skip", skip],
    c: ["Correct", () => card && correct(card)],
    u: ["Undo the last", undo],
  };
  const buttons = (keys) =>
    [...keys].map((key) => button([ACTIONS[key][0], html("kbd", {}, key.toUpperCase())], () => work(ACTIONS[key][1]), { class: ACTIONS[key][2] }));

  function pressed(event) {
    const isElsewhere = event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (!isElsewhere && place.isConnected && Object.hasOwn(ACTIONS, event.key.toLowerCase())) work(ACTIONS[event.key.toLowerCase()][1]);
  }
  async function follow() {
    const seen = card, found = seen && (await api("fact", tripleOf(seen), signal).catch((error) => error));
    if (!seen || card !== seen || isBusy) return;
    if (!(found instanceof Error)) return draw(found);
    card = null;
    put(place, problem(found), row(buttons("su")));
  }
  addEventListener("keydown", pressed, { signal });
  addEventListener("graph", follow, { signal });
  await show();
  return [soft("Does the evidence state it? The triples that teach most come first."), failure, place];
}
