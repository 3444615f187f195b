// Draws the timeline. A program's text reaches only the canvas and `textContent`.
const GUTTER = 104, AXIS = 22, HEADING = 22, ROW = 20, GAP = 6, MEMORY = 36, MOST_ROWS = 12;
const SHORTEST_VIEW = 200, TALLEST_CANVAS = 16000;

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("timeline-data").textContent);
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d"), tip = element("tip");

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return `${unit && value < 999.5 ? value.toPrecision(3) : Math.round(value)} ${units[unit]}`;
}
const time = (ns) => scaled(ns, 1000, ["ns", "us", "ms", "s"]);
const bytes = (count) => scaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

// Slices that overlap, such as a callback's calls or an out-of-order queue's commands, go in rows.
function unpack(track) {
  track.rows = [];
  track.peak = 1;
  for (const [start, length, weight, name, count, failed, detail, originTrack, origin] of track.slices) {
    const slice = { start, end: start + length, weight, name, count, failed, detail, originTrack, origin, track };
    const fits = (row) => track.kind === "memory" || row.at(-1).end <= start + data.grain_ns;
    let row = track.rows.findIndex(fits);
    if (row < 0) row = Math.min(track.rows.length, MOST_ROWS - 1);
    (track.rows[row] ??= []).push(Object.assign(slice, { row }));
    track.peak = Math.max(track.peak, weight);
  }
  track.height = track.kind === "memory" ? MEMORY : ROW * Math.max(track.rows.length, 1);
}

const KINDS = ["thread", "queue", "memory"];
const byOrder = ({ order: a }, { order: b }) => a[0] - b[0] || KINDS.indexOf(a[1]) - KINDS.indexOf(b[1]) || a[2] - b[2];
const tracks = [...data.tracks].sort(byOrder);
const hasHeadings = new Set(tracks.map((track) => track.order[0])).size > 1;
const processEnds = {};
let height = AXIS, first = Infinity, last = 0;
tracks.forEach((track, index) => {
  unpack(track);
  track.hasHeading = hasHeadings && track.order[0] !== tracks[index - 1]?.order[0];
  track.top = height + GAP + (track.hasHeading ? HEADING : 0);
  height = track.top + track.height;
  for (const slice of track.rows.flat()) {
    [first, last] = [Math.min(first, slice.start), Math.max(last, slice.end)];
    processEnds[track.order[0]] = Math.max(processEnds[track.order[0]] ?? 0, slice.end);
  }
});
height += GAP;
first = Math.min(first, last);
last += Math.max(SHORTEST_VIEW, (last - first) / 200);

let from = first, span = last - first, width = 1, hovered = null, theme, letterWidth, isDue = false;
const xOf = (ns) => GUTTER + ((ns - from) / span) * width;
const timeAt = (x) => from + ((x - GUTTER) / width) * span;

// Steps of the golden angle keep names apart. Red is left for errors.
const colour = (name) => `hsl(${35 + ((name * 0.618034) % 1) * 285} 62% 74%)`;

function drawAxis() {
  const rough = (span / width) * 110, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [unit, size] = from + span >= 2e9 ? ["s", 1e9] : from + span >= 2e6 ? ["ms", 1e6] : ["us", 1e3];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  for (let index = 0; index < width / 40; index++) {
    const tick = (Math.ceil(from / step) + index) * step;
    pen.fillStyle = theme("line");
    pen.fillRect(Math.round(xOf(tick)), 4, 1, height);
    pen.fillStyle = theme("faint");
    pen.fillText(`${(tick / size).toFixed(decimals)} ${unit}`, xOf(tick) + 5, AXIS / 2);
  }
}

function edges(slice) {
  const left = Math.max(xOf(slice.start), GUTTER - 2);
  return [left, Math.max(Math.min(xOf(slice.end), GUTTER + width + 2), left + 1)];
}
const topOf = (slice) => slice.track.top + slice.row * ROW;

function drawRow(row) {
  let drawnTo = 0;
  const failures = new Set();
  for (const slice of row) {
    if (slice.end < from) continue;
    if (slice.start > from + span) break;
    const [left, right] = edges(slice), top = topOf(slice);
    if (slice.failed) failures.add(Math.round(left));
    if (right < drawnTo + 0.5) continue;
    drawnTo = right;
    pen.fillStyle = colour(slice.name);
    pen.globalAlpha = slice.count > 1 ? Math.min(1, 0.45 + slice.weight / (slice.end - slice.start + 1)) : 1;
    pen.fillRect(left, top, right - left - (right - left > 4 ? 0.5 : 0), ROW - 1);
    pen.globalAlpha = 1;
    const room = Math.floor((right - left - 8) / letterWidth);
    if (room < 4) continue;
    const name = (slice.count > 1 ? `${slice.count} merged: ` : "") + data.texts[slice.name];
    pen.fillStyle = "#10141c";
    pen.fillText(name.length > room ? `${name.slice(0, room - 1)}\u2026` : name, left + 4, top + ROW / 2, right - left - 6);
  }
  pen.fillStyle = theme("bad");
  for (const left of failures) pen.fillRect(left, topOf(row[0]) - 2, 3, ROW + 3);
}

function drawMemory(track) {
  const floor = track.top + MEMORY, yOf = (count) => floor - (count / track.peak) * (MEMORY - 2);
  let level = 0;
  pen.beginPath();
  pen.moveTo(GUTTER - 2, floor);
  for (const point of track.rows[0]) {
    if (point.start > from + span) break;
    const [left, right] = edges(point);
    if (point.end >= from) {
      pen.lineTo(left, yOf(level));
      pen.lineTo(left, yOf(point.weight));
      pen.lineTo(right - 1, yOf(point.weight));
    }
    level = point.origin;
    pen.lineTo(right - 1, yOf(level));
  }
  const [, end] = edges({ start: 0, end: processEnds[track.order[0]] });
  pen.lineTo(end, yOf(level));
  pen.lineTo(end, floor);
  [pen.fillStyle, pen.strokeStyle] = [theme("tint"), theme("accent")];
  pen.fill();
  pen.stroke();
}

// An outline, and for a command a line from the call that enqueued it.
function drawHovered(slice) {
  const [left, right] = edges(slice);
  pen.strokeStyle = theme("text");
  pen.strokeRect(left, topOf(slice), right - left, ROW - 1);
  if (slice.track.kind !== "queue" || slice.count > 1) return;
  pen.beginPath();
  pen.moveTo(xOf(slice.origin), data.tracks[slice.originTrack].top + ROW / 2);
  pen.lineTo(xOf(slice.start), topOf(slice));
  pen.stroke();
}

function draw() {
  isDue = false;
  const style = getComputedStyle(canvas), ratio = Math.min(devicePixelRatio, TALLEST_CANVAS / height);
  theme = (name) => style.getPropertyValue(`--${name}`);
  canvas.style.height = `${height}px`;
  width = Math.max(canvas.clientWidth - GUTTER, 1);
  [canvas.width, canvas.height] = [canvas.clientWidth * ratio, height * ratio];
  pen.scale(ratio, ratio);
  pen.font = "11px ui-monospace, monospace";
  pen.textBaseline = "middle";
  letterWidth = pen.measureText("m").width;

  pen.save();
  pen.rect(GUTTER, 0, width, height);
  pen.clip();
  drawAxis();
  for (const track of tracks) {
    if (track.kind === "memory") drawMemory(track);
    else track.rows.forEach(drawRow);
  }
  if (hovered) drawHovered(hovered);
  pen.restore();
  for (const track of tracks) {
    pen.fillStyle = theme("text");
    if (track.hasHeading) pen.fillText(track.process, 0, track.top - HEADING / 2);
    pen.fillStyle = theme("faint");
    pen.fillText(track.name, 0, track.top + ROW / 2, GUTTER - 6);
    if (track.kind === "memory") pen.fillText(bytes(track.peak), 0, track.top + ROW + 4);
  }
}

function redraw() {
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

function view(start, length) {
  span = Math.min(Math.max(length, SHORTEST_VIEW), last - first);
  from = Math.min(Math.max(start, first), last - span);
  element("range").value = `${time(span)} in view`;
  redraw();
}

function zoom(factor, centre = from + span / 2) {
  const length = Math.max(span * factor, SHORTEST_VIEW);
  view(centre - ((centre - from) * length) / span, length);
}

function describe(slice) {
  const where = `at ${(slice.start / 1e9).toFixed(6)} s`, name = data.texts[slice.name];
  if (slice.count > 1) return `${slice.count} merged, the longest ${name}\n${time(slice.weight)} ${where}`;
  const when = `${time(slice.weight)} ${where}`, detail = data.texts[slice.detail];
  if (slice.track.kind === "thread") return `${detail || name}\n${when}`;
  return `${name}\n${detail || when}, ${time(slice.start - slice.origin)} after its call began`;
}

// The slice under the pointer or within two pixels of it, and the words for that place.
function find({ offsetX: x, offsetY: y }) {
  const track = tracks.find((it) => x >= GUTTER && y >= it.top && y < it.top + it.height);
  if (track?.kind === "memory") {
    if (timeAt(x) > processEnds[track.order[0]]) return [];
    const point = track.rows[0].findLast((it) => it.start <= timeAt(x));
    return [null, `${bytes(point?.origin ?? 0)} in buffers, images and shared memory`];
  }
  const row = track?.rows[Math.floor((y - track.top) / ROW)] ?? [];
  const near = (reach) => row.filter((it) => it.start <= timeAt(x + reach) && it.end >= timeAt(x - reach));
  const slice = near(3).find((it) => it.failed) ?? near(0).at(-1) ?? near(2).at(-1);
  return [slice, slice && describe(slice)];
}

function hover(event) {
  const [slice, text] = event ? find(event) : [];
  if (slice !== hovered) redraw();
  hovered = slice;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight)}px`;
}

let grabbed = null;
canvas.onpointerdown = (event) => {
  grabbed = timeAt(event.offsetX);
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointerup = canvas.onpointercancel = () => (grabbed = null);
canvas.onpointerleave = () => hover(null);
canvas.onpointermove = (event) => {
  if (grabbed === null) hover(event);
  else view(from + grabbed - timeAt(event.offsetX), span);
};
canvas.ondblclick = (event) => {
  const [slice] = find(event), length = slice && slice.end - slice.start;
  if (slice) view(slice.start - length / 2, length * 2);
  else zoom(0.25, timeAt(event.offsetX));
};
canvas.addEventListener("wheel", (event) => {
  const { deltaX, deltaY } = event, isSideways = Math.abs(deltaX) > Math.abs(deltaY);
  // A plain wheel scrolls the page, until the timeline is clicked.
  if (!isSideways && !event.ctrlKey && !event.metaKey && document.activeElement !== canvas) return;
  event.preventDefault();
  if (isSideways) view(from + (deltaX / width) * span, span);
  else zoom(Math.exp(Math.max(-40, Math.min(deltaY, 40)) / 100), timeAt(event.offsetX));
  hover(event);
}, { passive: false });
canvas.onkeydown = ({ key }) => {
  const factor = { w: 0.7, "+": 0.7, s: 1 / 0.7, "-": 1 / 0.7 }[key];
  const move = { a: -0.15, ArrowLeft: -0.15, d: 0.15, ArrowRight: 0.15 }[key];
  if (factor) zoom(factor);
  if (move) view(from + move * span, span);
};
element("zoom-in").onclick = () => zoom(0.5);
element("zoom-out").onclick = () => zoom(2);
element("zoom-all").onclick = () => view(first, Infinity);
new ResizeObserver(redraw).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
view(first, Infinity);
draw();
