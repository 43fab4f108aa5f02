// Only a page of entities is drawn at a time, and users' text only ever becomes text nodes.
const ENTITIES_A_PAGE = 40, FIRST_RECORDS = 6, MORE_RECORDS = 200;
const byId = (id) => document.getElementById(id);
const { entities, unclustered } = JSON.parse(byId("data").textContent);
const names = new Map(entities.map((entity) => [entity.id, entity.name]));
if (unclustered.length) {
  entities.push({ name: "Records without a cluster", alternatives: [], parts: [], sameAs: [], records: unclustered });
}

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const describe = (id) => `${id} (${names.get(id) ?? "not in this report"})`;
const hasFindings = (entity) => entity.parts.length || entity.sameAs.length || entity.records[0][3];

function element(tag, children, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function drawRecord([id, text, spans, stray, better, part], entity) {
  const points = Array.from(text); // offsets are code points
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans) {
    pieces.push(points.slice(done, start).join(""), element("mark", [points.slice(start, end).join("")]));
    done = end;
  }
  const fits = better && (stray || !entity.id) && `fits ${describe(better)}`;
  const notes = [id, stray && "stray", fits, part && `part: ${part}`].filter(Boolean).join(" · ");
  return element("li", [...pieces, points.slice(done).join(""), element("small", [notes])], stray ? "stray" : "");
}

function drawEntity(entity, words) {
  const facts = [
    entity.id && `cluster ${entity.id}`,
    `${entity.records.length} record${entity.records.length === 1 ? "" : "s"}`,
    entity.id && `confidence ${entity.confidence.toFixed(2)}`,
    entity.judged === false && "too small to judge",
  ];
  const matches = (record) => words.every((word) => fold(`${record[0]} ${record[1]}`).includes(word));
  const records = [...entity.records.filter(matches), ...entity.records.filter((record) => !matches(record))];
  const list = element("ul", []), more = element("button", []);
  const extend = (count) => {
    const drawn = list.children.length;
    list.append(...records.slice(drawn, drawn + count).map((record) => drawRecord(record, entity)));
    more.textContent = `${records.length - list.children.length} more`;
    more.hidden = list.children.length === records.length;
  };
  more.onclick = () => extend(MORE_RECORDS);
  extend(FIRST_RECORDS);
  const parts = entity.parts.map(([name, size]) => `${name} (${size} records)`).join(" and ");
  return element("article", [
    element("header", [element("h2", [entity.name || "(no name)"]), element("small", [facts.filter(Boolean).join(" · ")])]),
    entity.alternatives.length && element("small", [`Or: ${entity.alternatives.join(" / ")}`]),
    parts && element("p", [`Seems to hold ${parts}.`], "finding"),
    entity.sameAs.length && element("p", [`Seems to be the same as ${entity.sameAs.map(describe).join(" and ")}.`], "finding"),
    list,
    more,
  ]);
}

let found = [], words = [];

function showMore() {
  const drawn = byId("entities").children.length;
  byId("entities").append(...found.slice(drawn, drawn + ENTITIES_A_PAGE).map((entity) => drawEntity(entity, words)));
  byId("more").hidden = byId("entities").children.length === found.length;
}

function search() {
  words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const haystack = (entity) =>
    (entity.haystack ??= fold([entity.id, entity.name, ...entity.records.flatMap((record) => record.slice(0, 2))].join(" ")));
  found = entities.filter(
    (entity) => (!byId("flagged").checked || hasFindings(entity)) && words.every((word) => haystack(entity).includes(word)),
  );
  byId("count").textContent = `${found.length.toLocaleString("en")} found, most doubtful first`;
  byId("entities").replaceChildren();
  showMore();
}

document.forms[0].oninput = search;
document.forms[0].onsubmit = () => false;
byId("more").onclick = showMore;
search();
