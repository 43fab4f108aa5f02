// Drawing one cluster. Users' text only ever becomes text nodes, each in its own writing direction.
const FIRST_RECORDS = 6, MORE_RECORDS = 200, FIRST_OTHERS = 3, LONG_VALUE = 30;

function element(tag, children, className = "") {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const own = (...pieces) => element("bdi", pieces);
const tag = (kind, text = kind) => element("span", [text], `tag ${kind}`);
const listed = (items, between = ", ") => items.filter(Boolean).flatMap((item, place) => [place && between, item]);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const letter = (place) => (place < 26 ? String.fromCharCode(65 + place) : String(place + 1));

function link(id) {
  if (!clusters.has(id)) return ["cluster ", own(id)];
  const made = element("a", [own(clusters.get(id).name || "(no name)"), " (cluster ", own(id), ")"]);
  made.href = `#${new URLSearchParams({ search: `cluster:${id}` })}`;
  return made;
}

function drawReason(reason, here, there) {
  const labels = ["Shared", `Only ${here}`, `Only ${there}`];
  const sides = (reason ?? []).map((words, side) => words.length && [`${labels[side]}: `, listed(words.map((word) => own(word))), "."]);
  return sides.some(Boolean) && element("span", [" ", listed(sides, " ")], "why");
}

// Offsets are code points. A span may run over several fields.
function highlighted(points, spans, from, to) {
  const pieces = [];
  for (const [start, end] of spans) {
    if (end <= from || start >= to) continue;
    const first = Math.max(start, from), last = Math.min(end, to);
    pieces.push(points.slice(from, first).join(""), element("mark", [points.slice(first, last).join("")]));
    from = last;
  }
  return [...pieces, points.slice(from, to).join("")];
}

function drawCell(column, pieces) {
  const cell = element("td", [pieces.some(Boolean) && own(pieces)]);
  if (cell.textContent.length > LONG_VALUE) cell.className = "long";
  if (fields[column]) cell.dataset.field = fields[column];
  else Object.assign(cell, { dir: "auto" }).replaceChildren(...pieces.filter(Boolean));
  return cell;
}

function drawNote(pieces, columns, className) {
  const cell = Object.assign(element("td", pieces), { colSpan: columns.length + 1 });
  return element("tr", [cell], `note ${className}`);
}

// A record without fields has its whole text in column 0.
const cellsOf = (record) => record.cells ?? [[0, 0, Infinity]];
const columnsOf = (records) => [...new Set(records.flatMap((record) => cellsOf(record).map(([column]) => column)))].sort((a, b) => a - b);

function drawRecord(record, entity, columns) {
  const points = Array.from(record.text), ranges = new Map(cellsOf(record).map(([column, ...range]) => [column, range]));
  const cells = columns.map((column) =>
    drawCell(column, ranges.has(column) ? highlighted(points, record.spans ?? [], ...ranges.get(column)) : []),
  );
  const inPart = record.part !== undefined, className = record.stray ? "stray" : inPart && record.part % 2 ? "mixed" : "";
  const head = element("th", [inPart && tag("mixed", letter(record.part)), own(record.id)]);
  const moved = isRepaired(record, entity) && !entity.movesTo && !entity.parts?.[record.part]?.movesTo;
  const fits = record.better && !(moved && record.better === record.repaired);
  const notes = listed([
    record.stray && tag("stray"),
    fits && ["Fits ", link(record.better), "."],
    moved && drawRepair(record.repaired),
    drawReason(record.reason, "here", "in the others"),
  ], " ");
  return [element("tr", [head, cells], className), notes.length && drawNote(notes, columns, className)];
}

const drawRepair = (id) => [tag("repair"), clusters.has(id) ? [" Goes to ", link(id)] : [" Becomes the entity ", own(id)], "."];

function drawRecords(entity, columns, query, heading) {
  const records = matchingFirst(entity.records, query), isSought = (record) => record.id === query.id && query.kind !== "cluster";
  const body = element("tbody", [], heading && "other"), more = element("button", []), last = drawNote([more], columns, "");
  let drawn = 0;
  const extend = (count) => {
    const shown = records.slice(0, (drawn += count)), place = (record) => (isSought(record) ? -2 : (record.part ?? -1));
    const rows = shown.sort((a, b) => place(a) - place(b)).flatMap((record) => drawRecord(record, entity, columns));
    body.replaceChildren(...[heading, ...rows, drawn < records.length && last].filter(Boolean));
    more.textContent = counted(records.length - drawn, "more record");
  };
  more.onclick = () => extend(Math.max(MORE_RECORDS, drawn));
  extend(records.length <= FIRST_RECORDS + 1 ? records.length : Math.max(FIRST_RECORDS, entity.parts?.length ?? 0));
  return body;
}

function drawTable(entity, query, others) {
  const columns = columnsOf([entity, ...others].flatMap((each) => each.records));
  const hasFields = columns.some(Boolean), golden = new Map(entity.golden);
  const best = columns.map((column) => drawCell(column, [golden.get(column) ?? ""]));
  const beside = others.map((other) => drawRecords(other, columns, {}, drawNote(["Records of ", link(other.id)], columns, "")));
  return element("table", [
    hasFields && element("thead", [element("tr", ["record", ...columns.map((column) => fields[column])].map((name) => element("th", [own(name)])))]),
    hasFields && golden.size && entity.records.length > 1 && element("tbody", [element("tr", [element("th", ["Best values"]), best], "golden")]),
    drawRecords(entity, columns, query),
    beside,
  ]);
}

function drawParts(parts) {
  const lines = parts.map((part, place) => element("p", [
    tag("mixed", letter(place)), " ", own(part.name || "(no name)"), `, ${counted(part.size, "record")}. `,
    part.movesTo && drawRepair(part.movesTo),
    drawReason(part.reason, "here", "in A"),
  ]));
  return [element("p", [tag("mixed"), ` Seems to hold ${parts.length} entities.`]), lines];
}

function drawOther(other, compare) {
  const button = element("button", ["Compare"]);
  button.ariaExpanded = "false";
  button.onclick = () => {
    button.ariaExpanded = String(compare(clusters.get(other.id)));
    button.textContent = button.ariaExpanded === "true" ? "Hide" : "Compare";
  };
  return element("p", [
    other.sure ? [tag("twin"), " Seems to be the same as "] : [tag("candidate", "perhaps"), " May be the same as "],
    link(other.id),
    other.score !== undefined && `, score ${other.score.toFixed(2)}`,
    ".",
    drawReason(other.reason, "here", "there"),
    clusters.has(other.id) && [" ", button],
  ]);
}

function drawOthers(others, compare) {
  const draw = (some) => some.map((other) => drawOther(other, compare));
  const first = Math.min(FIRST_OTHERS, others.filter(isLikely).length), rest = others.slice(first);
  const more = rest.length && element("button", [counted(rest.length, "other similar cluster")]);
  if (more) more.onclick = () => more.replaceWith(element("div", draw(rest)));
  return [draw(others.slice(0, first)), more];
}

function drawTerms(terms) {
  return terms.map(([text, share]) => {
    const made = element("span", [own(text)], "term");
    made.style.setProperty("--share", `${share}%`);
    return made;
  });
}

function drawEntity(entity, query) {
  const isCluster = entity.id !== undefined, compared = new Set();
  const facts = listed([
    isCluster && ["cluster ", own(entity.id)],
    counted(entity.records.length, "record"),
    isCluster && (entity.confirmed ? tag("confirmed") : `confidence ${entity.confidence.toFixed(2)}`),
    entity.priority !== undefined && `priority ${entity.priority.toFixed(2)}`,
  ], " · ");
  const holder = element("div", [drawTable(entity, query, [])], "records");
  const compare = (other) => {
    if (!compared.delete(other)) compared.add(other);
    holder.replaceChildren(drawTable(entity, query, [...compared]));
    return compared.has(other);
  };
  const title = isCluster ? own(entity.name || "(no name)") : "Records without a cluster";
  return element("article", [
    element("header", [element("h2", [title]), element("small", facts)]),
    element("p", [
      entity.terms && [element("small", ["LIME terms: "]), drawTerms(entity.terms)],
      entity.alternatives && element("small", [" Other names: ", listed(entity.alternatives.map((name) => own(name)), " / ")]),
    ]),
    entity.parts && drawParts(entity.parts),
    entity.others && drawOthers(entity.others, compare),
    entity.movesTo && element("p", [drawRepair(entity.movesTo)]),
    holder,
  ]);
}
