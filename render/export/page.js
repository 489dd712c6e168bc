// render/export/page.js: the exported page: starting it, and what the user does.

import {addSliders, loadFigure} from "./actor.js";
import {canvas, data, element, eyeWidth, knobOf, pixelMm, value, zoom} from "./knobs.js";
import {Painter, SAMPLERS, inflate, unpack} from "./painter.js";

/** @typedef {import("./actor.js").Figure} Figure */
/** @typedef {import("./knobs.js").Knob} Knob */

const panel = /** @type {HTMLDetailsElement} */ (element("panel"));
const board = /** @type {HTMLDetailsElement} */ (element("board"));
/** @type {?Figure} */
let figure = null;

const DRAG_DEG = 150, WHEEL_PX = 400, WIDE_PX = 900;

// The knobs

/** @type {(name: string, change: number) => void} */
function turn(name, change) {
  const {least, most, wraps} = knobOf(name), to = value[name] + change, span = most - least;
  value[name] = wraps ? to - span * Math.floor((to - least) / span) : Math.min(Math.max(to, least), most);
  changed();
}

function reset() {
  for (const knob of data.knobs) value[knob.name] = knob.first;
  if (figure) figure.acting.reset();
  changed();
}

/** @type {(kind: string, x: number, y: number) => void} */
function drag(kind, x, y) {
  const degrees = DRAG_DEG / canvas.clientHeight, slowed = degrees / Math.max(zoom(), 1);
  if (kind === "light") turn("light across", x * degrees), turn("light up", -y * degrees);
  else if (kind === "orbit") turn("yaw", -x * slowed), turn("pitch", y * slowed);
  else turn("pan across", -x * pixelMm()), turn("pan down", -y * pixelMm());
}

/** What is under the pointer stays there.
 *  @type {(doublings: number, x: number, y: number) => void} */
function zoomAbout(doublings, x, y) {
  const before = pixelMm(), width = eyeWidth(canvas.clientWidth);
  turn("zoom", doublings);
  turn("pan across", (x % width - width / 2) * (before - pixelMm()));
  turn("pan down", (y - canvas.clientHeight / 2) * (before - pixelMm()));
}

// Drawing

/** @type {?Painter} */
let painter = null;
let stale = false;
let playedAt = 0; // the last frame's time, if the animation was playing then
/** @type {(() => void)[]} */
const displays = [];

function changed() {
  if (stale) return;
  stale = true;
  canvas.setAttribute("aria-busy", "true");
  requestAnimationFrame(now => {
    stale = false;
    if (figure && playedAt) figure.acting.advance((now - playedAt) / 1000);
    playedAt = figure && figure.acting.playing ? now : 0;
    for (const show of displays) show();
    if (!painter) return;
    painter.draw();
    canvas.setAttribute("aria-busy", "false");
    if (playedAt) changed();
  });
}

/** @param {string} text empty once there is a picture */
function say(text) {
  element("message").textContent = text;
  element("message").hidden = !text;
  panel.hidden = element("tools").hidden = Boolean(text);
  board.hidden = panel.hidden || !figure;
}

/** @param {Figure} loaded */
function adopt(loaded) {
  figure = loaded;
  displays.push(addSliders(board, figure.acting, changed));
}

async function start() {
  const gl = canvas.getContext("webgl2", {alpha: false, antialias: true});
  if (!gl) return say("This page needs WebGL 2, which this browser lacks or has switched off.");
  try {
    if (data.actor && !figure) adopt(await loadFigure(data.actor, inflate));
    const words = figure ? inflate : unpack;
    const fresh = new Painter(gl, await words(data.vertices), await words(data.indices), figure);
    for (const [index, set] of data.maps.entries()) await fresh.uploadLayers(SAMPLERS[index], set);
    painter = fresh;
    say("");
    changed();
  } catch (error) {
    say(`This device cannot draw the head: ${error instanceof Error ? error.message : error}`);
  }
}

// What the user does

function save() {
  if (!painter) return;
  painter.draw(); // a canvas can be read only in the turn in which it was drawn
  Object.assign(document.createElement("a"), {download: `${data.name}.png`, href: canvas.toDataURL()}).click();
}

/** @param {Knob} knob */
function addControl(knob) {
  const label = Object.assign(document.createElement("label"), {textContent: knob.name, htmlFor: knob.name.replace(" ", "-")});
  const shown = label.appendChild(document.createElement("output"));
  const input = knob.choices ? document.createElement("select")
    : Object.assign(document.createElement("input"), {type: "range", min: knob.least, max: knob.most, step: "any"});
  (knob.choices || []).forEach((name, i) => input.append(new Option(name, String(knob.least + i))));
  input.id = label.htmlFor;
  input.addEventListener("input", () => {
    value[knob.name] = Number(input.value);
    changed();
  });
  const arrows = new Map([["ArrowLeft", "←"], ["ArrowRight", "→"], ["ArrowUp", "↑"], ["ArrowDown", "↓"]]);
  const cell = document.createElement("span");
  cell.appendChild(document.createElement("kbd")).textContent = knob.keys.map(key => arrows.get(key) || key).join(" ");
  element("knobs").append(label, input, cell);
  displays.push(() => {
    input.value = String(value[knob.name]);
    shown.textContent = knob.unit ? `${Number(value[knob.name].toFixed(knob.most > 20 ? 0 : 2))} ${knob.unit}` : "";
  });
}

/** @param {KeyboardEvent} event */
function press(event) {
  const key = event.key === "=" ? "+" : event.key, knob = data.knobs.find(each => each.keys.includes(key));
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const inControl = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  const presses = key === " " && event.target instanceof Element && event.target.matches("button, summary, select");
  if (shortcut || presses || (inControl && key.startsWith("Arrow"))) return;
  if (knob) turn(knob.name, (key === knob.keys[1] ? knob.step : -knob.step) / (knob.fine ? zoom() : 1));
  else if (figure && figure.acting.press(key)) changed();
  else if (key === "r") reset();
  else if (key === "h") board.open = panel.open = !panel.open;
  else if (key === "o") save();
  else return;
  event.preventDefault();
}

/** @type {Map<number, number[]>} */
const pointers = new Map();
let tool = "orbit";

/** @param {PointerEvent} event */
function move(event) {
  const last = pointers.get(event.pointerId), x = event.clientX, y = event.clientY;
  if (!last) return;
  const other = [...pointers.values()].find(each => each !== last);
  pointers.set(event.pointerId, [x, y]);
  if (other) {
    const spread = (/** @type {number[]} */ at) => Math.max(Math.hypot(at[0] - other[0], at[1] - other[1]), 1);
    drag("pan", (x - last[0]) / 2, (y - last[1]) / 2);
    zoomAbout(Math.log2(spread([x, y]) / spread(last)), (x + other[0]) / 2, (y + other[1]) / 2);
  } else {
    const kind = event.shiftKey || event.buttons & 4 ? "pan" : event.ctrlKey || event.buttons & 2 ? "light" : tool;
    drag(kind, x - last[0], y - last[1]);
  }
}

function listen() {
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  });
  canvas.addEventListener("pointermove", move);
  canvas.onpointerup = canvas.onpointercancel = event => void pointers.delete(event.pointerId);
  canvas.addEventListener("contextmenu", event => event.preventDefault());
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 33 : 1); // some browsers count lines
    zoomAbout(-pixels / WHEEL_PX, event.clientX, event.clientY);
  }, {passive: false});
  canvas.addEventListener("webglcontextlost", event => {
    event.preventDefault(); // so that it may be restored
    painter = null;
    say("The browser has taken the graphics card away. Reload the page if the picture does not come back.");
  });
  canvas.addEventListener("webglcontextrestored", start);
  addEventListener("keydown", press);
  addEventListener("resize", changed);
  element("reset").onclick = reset;
  element("save").onclick = save;
  for (const id of ["orbit", "light"]) element(id).onclick = () => {
    element(tool).setAttribute("aria-pressed", "false");
    element(tool = id).setAttribute("aria-pressed", "true");
  };
}

document.title = element("name").textContent = data.name;
board.open = panel.open = innerWidth >= WIDE_PX;
data.knobs.forEach(addControl);
reset();
listen();
start();
