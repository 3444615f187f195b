// Appended to a report's page: uses it as a reader would, and leaves what it saw as JSON in the page's place.
const seen = { errors: [], drawn: [] };
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => seen.errors.push(event.blockedURI));

// A page that is never shown gets no frames.
const frames = [];
window.requestAnimationFrame = (frame) => frames.push(frame);
const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
  if (!seen.drawn.includes(text)) seen.drawn.push(text);
  fillText.call(this, text, ...rest);
};

function sortTables() {
  const table = document.querySelector("table");
  const names = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
  seen.orders = [1, 1, 0].map((column) => (table.querySelectorAll("th button")[column].click(), names()));
}

function useTimeline() {
  const canvas = document.querySelector("canvas"), tip = document.getElementById("tip");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const send = (type, Event, x, y, more) =>
    canvas.dispatchEvent(new Event(type, { clientX: left + x, clientY: top + y, cancelable: true, pointerId: 1, ...more }));
  const picture = () => {
    frames.splice(0).forEach((frame) => frame());
    return canvas.toDataURL();
  };

  const tips = new Set();
  for (let y = 30; y < height; y += 13) {
    for (let x = 0; x < width; x += 2) {
      send("pointermove", PointerEvent, x, y);
      if (!tip.hidden) tips.add(tip.textContent.split("\n")[0]);
    }
  }
  seen.tips = [...tips];
  send("pointerleave", PointerEvent, 0, 0);

  const steps = {
    start() {},
    button: () => document.getElementById("zoom-in").click(),
    wheel: () => send("wheel", WheelEvent, width / 2, 30, { deltaY: -100, ctrlKey: true }),
    key: () => canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "w" })),
    drag() {
      send("pointerdown", PointerEvent, 300, 1);
      send("pointermove", PointerEvent, 400, 1);
      send("pointerup", PointerEvent, 400, 1);
    },
    all: () => document.getElementById("zoom-all").click(),
  };
  // Each step gives the number of its picture, and the range shown.
  const pictures = [];
  seen.steps = Object.values(steps).map((step) => {
    send("pointerleave", PointerEvent, 0, 0);
    step();
    pictures.push(picture());
    return [pictures.indexOf(pictures.at(-1)), document.getElementById("range").value];
  });
}

const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;

addEventListener("load", () => {
  try {
    sortTables();
    useTimeline();
  } catch (error) {
    seen.errors.push(error.stack);
  }
  seen.intruders = document.querySelectorAll("img, svg, i").length + Number("broken" in window);
  seen.text = document.body.innerText;
  document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&\u00a0]/g, escaped);
});
