// The report's data, and finding clusters in it.
const { fields, entities, unclustered } = JSON.parse(document.getElementById("data").textContent);
const clusters = new Map(entities.map((entity) => [entity.id, entity]));
if (unclustered.length) entities.push({ records: unclustered });

const LEAST_LIKELY = 0.1;
const isLikely = (other) => other.sure || other.score >= LEAST_LIKELY;
// A record without a cluster that stays alone gets an id of its own, which is no repair.
const isRepaired = (record, entity) =>
  entity.id === undefined ? clusters.has(record.repaired) : (record.repaired ?? entity.id) !== entity.id;
const FILTERS = {
  all: ["All", () => true],
  findings: ["With findings", (entity) => ["mixed", "strays", "twins"].some((key) => FILTERS[key][1](entity))],
  mixed: ["Mixed", (entity) => entity.parts],
  strays: ["With strays", (entity) => entity.records[0].stray],
  twins: ["With a twin", (entity) => entity.others?.some((other) => other.sure)],
  candidates: ["Perhaps with a twin", (entity) => entity.others?.some((other) => !other.sure && isLikely(other))],
  repairs: ["With repairs", (entity) => entity.records.some((record) => isRepaired(record, entity))],
  confirmed: ["Confirmed", (entity) => entity.confirmed],
  unclustered: ["Without a cluster", (entity) => entity.id === undefined],
};
const collator = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  priority: ["By priority", () => 0],
  confidence: ["By confidence", (a, b) => (a.confidence ?? 2) - (b.confidence ?? 2)],
  size: ["By size", (a, b) => b.records.length - a.records.length],
  name: ["By name", (a, b) => !a.name - !b.name || collator.compare(a.name, b.name)],
};

const PLAIN = { ł: "l", ø: "o", ı: "i", đ: "d", ß: "ss", æ: "ae", œ: "oe", ς: "σ" };
const UNMARKED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200f\ufeff]/g;
const fold = (text) =>
  text.normalize("NFKD").toLowerCase().replace(UNMARKED, "").replace(/[łøıđßæœς]/g, (letter) => PLAIN[letter]);
const haystack = (entity) =>
  (entity.haystack ??= fold([entity.name, ...entity.records.map((record) => record.text)].join("\n")));

function parseQuery(typed) {
  const [, kind, id] = typed.trim().match(/^(?:(cluster|record):\s*)?(.*)$/s);
  return { kind, id, words: kind ? [] : fold(id).split(/\s+/).filter(Boolean) };
}

// 3 for the cluster with that id, 2 for the one with such a record, 1 for one with all the words.
function relevance(entity, { kind, id, words }) {
  if (kind !== "record" && entity.id?.trim() === id) return 3;
  if (kind !== "cluster" && id && entity.records.some((record) => record.id.trim() === id)) return 2;
  return Number(!kind && words.every((word) => haystack(entity).includes(word)));
}

function findClusters(query, show, order) {
  const ranks = [[], [], [], []];
  for (const entity of entities) if (FILTERS[show][1](entity)) ranks[relevance(entity, query)].push(entity);
  return [...ranks[3], ...ranks[2], ...ranks[1].sort(ORDERS[order][1])];
}

function matchingFirst(records, { kind, id, words }) {
  if (!id || kind === "cluster") return records;
  const ranks = [[], [], []];
  for (const record of records) {
    const text = words.length ? fold(record.text) : "";
    ranks[record.id === id ? 0 : words.length && words.every((word) => text.includes(word)) ? 1 : 2].push(record);
  }
  return ranks.flat();
}
