// Text reaches the page only as text nodes, never as markup.
const PAUSE_MS = 120;
const FULL_PULL = 2.5; // the log-odds that get the deepest colour

const $ = (id) => document.getElementById(id);
let post = null;
const latest = { post: 0, word: 0 };
let timer;

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function show(id, visible) {
  $(id).toggleAttribute("hidden", !visible);
}

// Resolves to null if the request failed, or if a later one of its kind has been made.
async function ask(view, text) {
  const mine = ++latest[view];
  let reply = null;
  let problem = "";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`view/${view}`, { method: "POST", headers, body: JSON.stringify({ text }) });
    const body = await response.json();
    if (response.ok) reply = body;
    else problem = body.detail;
  } catch {
    problem = "The server did not answer. Is isogloss serve still running?";
  }
  if (mine !== latest[view]) return null;
  $("problem").textContent = problem;
  show("problem", problem);
  if (problem) showPost(null);
  return reply;
}

function drawMap({ heat, point }, title, subtitle, chosen = null) {
  [...$("bands").children].forEach((band, step) => band.setAttribute("d", heat?.bands[step] ?? ""));
  $("line").setAttribute("d", heat?.line ?? "");
  $("line").setAttribute("clip-path", heat?.line_is_contour ? "url(#land)" : "none");
  if (point) $("point").setAttribute("transform", `translate(${point})`);
  const texts = { title, subtitle, low: heat?.low, high: heat?.high, "line-key": heat?.line_name };
  for (const [id, text] of Object.entries(texts)) $(id).textContent = text ?? "";
  const parts = { point, "point-key": point, scale: heat, "line-key": heat?.line, back: chosen };
  for (const [id, visible] of Object.entries(parts)) show(id, visible);
  for (const word of $("words").children) word.setAttribute("aria-pressed", word === chosen);
}

function percent(share) {
  return share < 0.005 ? "<1%" : share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

function degrees(value, [positive, negative]) {
  return `${Math.abs(value).toFixed(2)}°\u00a0${value < 0 ? negative : positive}`;
}

function place(answer) {
  if (answer.evidence === false) return "Nothing in this text tells where it is from.";
  const point = `${degrees(answer.latitude, "NS")}, ${degrees(answer.longitude, "EW")}`;
  const radius = answer.radius_km !== null && `Within ${Math.round(answer.radius_km)} km of there, 80% of the time`;
  return `${answer.town ? `Near ${answer.town} · ` : ""}${point}${radius ? `\n${radius}` : ""}`;
}

function describe(word) {
  if (!word.region) return "Here it points to no region.";
  const factor = Math.exp(word.region_pull).toLocaleString("en", { maximumSignificantDigits: 2 });
  return `Here it multiplies the odds of ${word.region} by ${factor}.`;
}

function wordButton(word) {
  const button = element("button", word.word, word.pull < 0 ? "away" : "towards");
  button.title = describe(word);
  button.style.setProperty("--strength", Math.min(Math.abs(word.pull) / FULL_PULL, 1));
  button.onclick = async () => {
    if (button.getAttribute("aria-pressed") === "true") return drawPost();
    const view = await ask("word", word.word);
    if (!view) return;
    drawMap(view, `Where “${word.word}” is used`, describe(word), button);
    $("view").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  return button;
}

function regionRow([name, share]) {
  const [row, bar] = [element("li"), element("span", "", "bar")];
  bar.style.setProperty("--share", `${100 * share}%`);
  row.append(element("span", name), bar, element("span", percent(share)));
  return row;
}

function drawPost() {
  if (!post) return drawMap({}, "The map follows as you type", "");
  if (post.answer.evidence === false) return drawMap({ heat: post.heat }, "Where posts usually come from", "");
  drawMap(post, "Where this way of speaking is from", "");
}

function showPost(view) {
  post = view;
  latest.word++; // a word of the text before
  const knows = post && post.answer.evidence !== false;
  show("hint", !post);
  show("answer", post);
  show("likeliest", knows && post.regions.length);
  show("reading", knows && post.pieces.length);
  if (post) {
    const { answer, pieces, regions } = post;
    $("region").textContent = knows ? answer.region : "No clue";
    $("confidence").textContent = knows && answer.confidence !== null ? percent(answer.confidence) : "";
    $("place").textContent = place(answer);
    $("words").replaceChildren(...pieces.map((piece) => (typeof piece === "string" ? piece : wordButton(piece))));
    $("regions").replaceChildren(...regions.map(regionRow));
  }
  drawPost();
}

async function locate() {
  if (!$("text").value.trim()) {
    latest.post++;
    show("problem", false);
    return showPost(null);
  }
  const view = await ask("post", $("text").value);
  if (view) showPost(view);
}

$("text").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(locate, PAUSE_MS);
};
$("back").onclick = drawPost;
// Names and dots keep their size on the screen, however large the map is drawn.
new ResizeObserver(() => $("map").style.setProperty("--pixel", 1 / $("map").getScreenCTM().a)).observe($("map"));
locate();
