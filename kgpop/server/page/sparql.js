// The query editor.

import { count, html, request, soft, table } from "./dom.js";

const ROWS_SHOWN = 1000;
const EXAMPLES = {
  "New facts with their best sentence": `SELECT ?subject ?relation ?object ?confidence ?sentence WHERE {
  ?fact kgp:inSeedKb false ; kgp:confidence ?confidence ;
        rdf:subject/rdfs:label ?subject ; rdf:predicate/rdfs:label ?relation ; rdf:object ?value ;
        kgp:leadEvidence/oa:hasSelector/oa:exact ?sentence .
  OPTIONAL { ?value rdfs:label ?label }
  BIND(COALESCE(?label, ?value) AS ?object)
} LIMIT 50`,
  "Facts for each relation": `SELECT ?relation (COUNT(*) AS ?facts) WHERE {
  ?fact rdf:predicate/rdfs:label ?relation
} GROUP BY ?relation ORDER BY DESC(?facts)`,
  "The documents that gave the most facts": `SELECT ?document (COUNT(DISTINCT ?fact) AS ?facts) WHERE {
  ?fact prov:wasDerivedFrom/oa:hasSource/dcterms:identifier ?document
} GROUP BY ?document ORDER BY DESC(?facts) LIMIT 20`,
  "Reviewers' verdicts": `SELECT ?time ?verdict ?subject ?predicate ?object WHERE {
  ?review kgp:verdict ?verdict ; prov:generatedAtTime ?time ;
          kgp:reviewedSubject ?subject ; kgp:reviewedPredicate ?predicate ; kgp:reviewedObject ?object
} ORDER BY DESC(?time)`,
};
const TERMS = `kgp:confidence kgp:inSeedKb kgp:leadEvidence kgp:verdict kgp:page rdf:subject rdf:predicate rdf:object
  rdfs:label prov:wasDerivedFrom prov:wasGeneratedBy prov:endedAtTime oa:hasSelector oa:hasSource oa:exact oa:start oa:end
  dcterms:identifier dcterms:title dcterms:date dcterms:source`.split(/\s+/);
let draft = Object.values(EXAMPLES)[0];

export async function sparql(_, signal) {
  const box = html("div", { id: "editor" }), results = html("div", { id: "results" });
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const editor = ace.edit(box, {
    value: draft,
    mode: "ace/mode/sparql",
    theme: `ace/theme/tomorrow${isDark ? "_night" : ""}`,
    fontSize: 15,
    showPrintMargin: false,
    useWorker: false,
    enableLiveAutocompletion: [{ identifierRegexps: [/[\w:]/], getCompletions: (...given) => given[4](null, TERMS.map((value) => ({ value }))) }],
  });
  editor.on("change", () => (draft = editor.getValue()));
  signal.addEventListener("abort", () => editor.destroy());

  async function ask(accept, use) {
    const headers = { "Content-Type": "application/sparql-query", Accept: accept };
    try {
      await use(await request("sparql", { method: "POST", headers, body: draft }));
    } catch (error) {
      results.replaceChildren(html("p", { class: "error" }, error.message));
    }
  }
  function run() {
    results.replaceChildren(soft("Running…"));
    return ask("application/vnd.kgpop.rows+json", async (response) => {
      const [header, ...rows] = await response.json();
      const cut = rows.length > ROWS_SHOWN ? ` The first ${count(ROWS_SHOWN)} are shown, and the CSV has them all.` : "";
      results.replaceChildren(soft(`${count(rows.length)} rows.${cut}`), table(header, rows.slice(0, ROWS_SHOWN)));
    });
  }
  const download = () =>
    ask("text/csv", async (response) => html("a", { href: URL.createObjectURL(await response.blob()), download: "result.csv" }).click());
  editor.commands.addCommand({ name: "run", bindKey: { win: "Ctrl-Enter", mac: "Cmd-Enter" }, exec: run });

  const options = Object.keys(EXAMPLES).map((name) => html("option", {}, name));
  const examples = html("select", { "aria-label": "Examples", onchange: () => editor.setValue(EXAMPLES[examples.value], -1) }, options);
  const buttons = [html("button", { onclick: run }, "Run", html("kbd", {}, "Ctrl+Enter")), html("button", { onclick: download }, "Download CSV")];
  return [box, html("div", { class: "row" }, buttons, examples), results];
}
