// The controls. The address holds their values, so that links and the Back button work.
const CLUSTERS_A_PAGE = 40, DEFAULTS = { search: "", show: "all", order: "priority" };
const byId = (id) => document.getElementById(id);
let found = [], query;

function showMore(count = CLUSTERS_A_PAGE) {
  const list = byId("entities"), drawn = list.children.length;
  list.append(...found.slice(drawn, drawn + count).map((entity) => drawEntity(entity, query)));
  byId("more").hidden = list.children.length === found.length;
}

function refresh(count) {
  query = parseQuery(byId("search").value);
  const show = byId("show").value, filtered = show !== "all" && query.id;
  found = findClusters(query, show, byId("order").value);
  const hidden = filtered ? findClusters(query, "all", "priority").length - found.length : 0;
  const named = found.filter((entity) => entity.id !== undefined).length;
  const what = [(named || !found.length) && counted(named, "cluster"), named < found.length && "records without a cluster"];
  byId("count").textContent = `Found ${what.filter(Boolean).join(" and ")}${hidden ? `, and ${hidden.toLocaleString("en")} more without the filter` : ""}`;
  byId("entities").replaceChildren();
  showMore(count);
  scrollTo(0, Math.min(scrollY, byId("start").offsetTop));
}

function address() {
  const changed = Object.keys(DEFAULTS).map((id) => [id, byId(id).value]).filter(([id, value]) => value !== DEFAULTS[id]);
  return `#${new URLSearchParams(changed)}`;
}

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [id, usual] of Object.entries(DEFAULTS)) {
    byId(id).value = given.get(id) ?? usual;
    byId(id).value ||= usual;
  }
  refresh(history.state?.drawn);
  if (history.state) scrollTo(0, history.state.scrolled);
}

for (const [key, [label, test]] of Object.entries(FILTERS)) {
  const count = key === "unclustered" ? unclustered.length : entities.filter((entity) => entity.id !== undefined && test(entity)).length;
  if (count || key === "all") byId("show").add(new Option(`${label} (${count.toLocaleString("en")})`, key));
}
for (const [key, [label]] of Object.entries(ORDERS)) byId("order").add(new Option(label, key));

document.forms[0].oninput = () => {
  refresh();
  history.replaceState(null, "", address());
};
document.forms[0].onsubmit = () => false;
byId("more").onclick = () => showMore();
byId("entities").onclick = (event) => {
  if (event.target.closest("a")) history.replaceState({ drawn: byId("entities").children.length, scrolled: scrollY }, "");
};
history.scrollRestoration = "manual";
onhashchange = followAddress;
followAddress();
