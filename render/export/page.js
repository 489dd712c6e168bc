// render/export/page.js: the exported page. It draws as render/live/painter.c does, with the same shader, and its
// knobs are the table of render/live/controls.c.

import {addSliders, loadFigure} from "./actor.js";

/** @typedef {import("./actor.js").Words} Words */
/** @typedef {import("./actor.js").Figure} Figure */
/** @typedef {{width: number, height: number, reductions: number, layers: string[]}} Layers */
/** @typedef {{name: string, keys: string[], step: number, least: number, most: number, first: number, wraps: boolean,
 *             fine: boolean, unit: ?string, choices: ?string[]}} Knob */
/** @typedef {{pivot: number[], axes: number[][], distance: number, field: number[], lampDistance: number,
 *             lampPower: number}} Home */

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{name: string, shader: string, shoulder: boolean, firstMap: number, knobs: Knob[], home: Home, ball: number[],
 *          lift: number, shadowSide: number, skySize: number[], skyStepsPerStop: number,
 *          lightings: {lamp: boolean, sky: ?Words}[], vertices: Words, indices: Words, maps: Layers[],
 *          mapRanges: number[], actor: ?import("./actor.js").ActorData}} */
const data = JSON.parse(element("data").textContent || "");
const home = data.home;
const canvas = /** @type {HTMLCanvasElement} */ (element("picture"));
const panel = /** @type {HTMLDetailsElement} */ (element("panel"));
const board = /** @type {HTMLDetailsElement} */ (element("board"));
/** @type {?Figure} */
let figure = null;

const RADIANS = Math.PI / 180, DRAG_DEG = 150, WHEEL_PX = 400, MOST_PIXELS = 4e6, WIDE_PX = 900;
const SAMPLERS =
  ["fine_maps", "soft_maps", "fine_changes", "soft_changes", "pictures", "shadow_map", "sky", "sky_depths", "posed"];

// The knobs

const knobs = new Map(data.knobs.map(knob => [knob.name, knob]));
/** @type {Record<string, number>} */
const value = {};
const knobOf = (/** @type {string} */ name) => /** @type {Knob} */ (knobs.get(name));
const zoom = () => 2 ** value.zoom;
const stereo = () => (knobOf("stereo").choices || [])[value.stereo];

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

const eyeWidth = (/** @type {number} */ width) => Math.max(stereo() === "side-by-side" ? Math.floor(width / 2) : width, 1);

/** At the pivot's depth. */
const pixelMm = (width = canvas.clientWidth, height = canvas.clientHeight) =>
  Math.max(home.field[0] / eyeWidth(width), home.field[1] / height) / zoom();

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

/** @type {(axes: number[][], own: number[], origin?: number[]) => number[]} */
const place = (axes, own, origin = [0, 0, 0]) =>
  origin.map((from, i) => from + axes[0][i] * own[0] + axes[1][i] * own[1] + axes[2][i] * own[2]);

/** The axes of something that faces the pivot.
 *  @type {(yawDeg: number, pitchDeg: number) => number[][]} */
function orbit(yawDeg, pitchDeg) {
  const [c, s, cp, sp] = [yawDeg, pitchDeg].reduce(
    (list, angle) => [...list, Math.cos(angle * RADIANS), Math.sin(angle * RADIANS)], /** @type {number[]} */ ([]));
  return [[c, 0, s], [s * sp, cp, -c * sp], [-s * cp, sp, c * cp]].map(own => place(home.axes, own));
}

// Unpacking

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/** The reverse of lk_pack_words.
 *  @param {Words} packed */
function unpack({count, stride, bytes}, source = fromBase64(bytes)) {
  const words = new Int32Array(count);
  for (let i = 0, at = 0; i < count; i++) {
    let bits = 0;
    for (let shift = 0, more = 128; more; shift += 7, more = source[at++] & 128) bits |= (source[at] & 127) << shift;
    words[i] = (i < stride ? 0 : words[i - stride]) + (bits >>> 1 ^ -(bits & 1));
  }
  return words;
}

/** The reverse of lk_pack_deflated.
 *  @param {Words} packed */
async function inflate(packed) {
  const Inflater = /** @type {any} */ (window).DecompressionStream;
  if (!Inflater) throw new Error("this browser is too old to unpack an actor");
  const stream = /** @type {any} */ (new Blob([fromBase64(packed.bytes)]).stream()).pipeThrough(new Inflater("deflate"));
  return unpack(packed, new Uint8Array(await new Response(stream).arrayBuffer()));
}

// Drawing

class Painter {
  /** @param {WebGL2RenderingContext} gl @param {Int32Array} vertices @param {Int32Array} indices */
  constructor(gl, vertices, indices) {
    this.gl = gl;
    this.programs = new Map(["SHADOW", "BACKDROP", "SKIN", ...figure ? ["SKY"] : []].map(pass => [pass, this.link(pass)]));
    this.stance = {ball: data.ball, shown: /** @type {number[]} */ ([])};
    this.posedAs = "", this.skyIsStale = false;
    this.shadowFrom = "";
    /** @type {?Words} */
    this.sky = null;
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE); // the layers are numbers, not colours
    gl.disable(gl.DITHER);
    this.uploadMesh(vertices, indices);
    this.createTexture("sky", gl.TEXTURE_3D);
    gl.texParameteri(gl.TEXTURE_3D, gl.TEXTURE_WRAP_S, gl.REPEAT);
    gl.texStorage3D(gl.TEXTURE_3D, 1, gl.RGB16F, data.skySize[0], data.skySize[1], data.skySize[2]);
    this.shadowTarget = this.createDepthMap("shadow_map");
    this.skyTarget = figure && this.createDepthMap("sky_depths");
    if (!figure) return;
    this.createTexture("posed", gl.TEXTURE_2D);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  }

  /** Gives its framebuffer.
   *  @param {string} sampler */
  createDepthMap(sampler) {
    const gl = this.gl, depths = this.createTexture(sampler, gl.TEXTURE_2D), target = gl.createFramebuffer();
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, data.shadowSide, data.shadowSide);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
    return target;
  }

  /** @param {string} pass */
  link(pass) {
    const gl = this.gl, program = /** @type {WebGLProgram} */ (gl.createProgram());
    let log = "";
    for (const stage of ["VERTEX", "PIXEL"]) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(stage === "PIXEL" ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, `#version 300 es\n#define ${stage}\n#define PASS_${pass}\n${data.shader}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(log || gl.getProgramInfoLog(program) || "");
    gl.useProgram(program);
    SAMPLERS.forEach((name, unit) => gl.uniform1i(gl.getUniformLocation(program, name), unit));
    return program;
  }

  /** It stays bound to its sampler's unit.
   *  @param {string} sampler @param {number} kind */
  createTexture(sampler, kind) {
    const gl = this.gl, texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf(sampler));
    gl.bindTexture(kind, texture);
    gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) gl.texParameteri(kind, axis, gl.CLAMP_TO_EDGE);
    return texture;
  }

  /** @param {Int32Array} vertices @param {Int32Array} indices */
  uploadMesh(vertices, indices) {
    const gl = this.gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    for (let i = 0; i < data.vertices.stride / 4; i++) {
      gl.enableVertexAttribArray(i);
      gl.vertexAttribIPointer(i, 4, gl.INT, 4 * data.vertices.stride, 16 * i);
    }
  }

  /** One layer is decoded at a time, to spare a telephone's memory.
   *  @param {string} sampler @param {Layers} set */
  async uploadLayers(sampler, {width, height, reductions, layers}) {
    const gl = this.gl, kind = gl.TEXTURE_2D_ARRAY;
    if (!layers.length) return;
    if (layers.length > gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS)) throw new Error("it has too many expressions");
    if (Math.max(width, height) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) throw new Error("its textures are too large");
    this.createTexture(sampler, kind);
    gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.texStorage3D(kind, reductions + 1, gl.R8, width, height, layers.length);
    for (const [index, text] of layers.entries()) {
      const layer = await createImageBitmap(new Blob([fromBase64(text)], {type: "image/jpeg"}), {colorSpaceConversion: "none"});
      gl.texSubImage3D(kind, 0, 0, 0, index, width, height, 1, gl.RED, gl.UNSIGNED_BYTE, layer);
      layer.close();
    }
    gl.generateMipmap(kind);
    if (gl.getError() === gl.OUT_OF_MEMORY) throw new Error("the graphics card is out of memory");
  }

  /** @param {string} pass @param {number[]} lamp @param {number} side -1 for the left eye, 1 for the right, or 0 */
  drawPass(pass, lamp, side) {
    const gl = this.gl, program = /** @type {WebGLProgram} */ (this.programs.get(pass));
    const at = (/** @type {string} */ name) => gl.getUniformLocation(program, name);
    const width = gl.drawingBufferWidth, height = gl.drawingBufferHeight, lighting = data.lightings[value.lighting];
    const axes = orbit(value.yaw, value.pitch), focal = home.distance / pixelMm(width, height);
    const offset = side * value.separation / Math.max(zoom(), 1) / 2, across = 2 * focal / eyeWidth(width);
    gl.useProgram(program);
    gl.uniform3fv(at("eye_mm"), place(axes, [value["pan across"] + offset, value["pan down"], -home.distance], home.pivot));
    gl.uniformMatrix3fv(at("eye_axes"), false, [...axes[0], ...axes[1], ...axes[2]]);
    gl.uniform4f(at("frustum"), across, -2 * focal / height, across * offset / value.convergence, 0);
    gl.uniform4fv(at("ball"), this.stance.ball);
    gl.uniform1i(at("shown_count"), this.stance.shown.length);
    if (this.stance.shown.length) gl.uniform1iv(at("shown"), this.stance.shown);
    gl.uniform2fv(at("map_ranges"), data.mapRanges);
    gl.uniform1f(at("lift_mm"), data.lift);
    gl.uniform3fv(at("lamp_mm"), lamp);
    gl.uniform1f(at("lamp_power"), lighting.lamp ? home.lampPower : 0);
    gl.uniform1f(at("sky_turn"), (value["light across"] - knobOf("light across").first) * RADIANS);
    gl.uniform1f(at("sky_gain"), lighting.sky ? 1 : 0);
    gl.uniform1i(at("shading"), value.shading);
    gl.uniform1f(at("exposure"), 2 ** value.exposure);
    gl.uniform1i(at("shoulder"), Number(data.shoulder && value.shading < data.firstMap));
    gl.uniform1i(at("anaglyph_red"), Number(stereo() === "anaglyph" && side < 0));
    if (pass === "BACKDROP") {
      gl.disable(gl.DEPTH_TEST);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    } else {
      gl.enable(gl.DEPTH_TEST);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      const copies = data.actor && pass === "SKY" ? data.actor.layout.skyMaps : 1;
      gl.drawElementsInstanced(gl.TRIANGLES, data.indices.count, gl.UNSIGNED_INT, 0, copies);
    }
  }

  updatePose() {
    const gl = this.gl, values = figure ? figure.acting.values() : [];
    if (!figure || this.posedAs === String(values)) return;
    const {row, texels} = figure.source.layout;
    this.stance = figure.pose(values);
    this.posedAs = String(values), this.shadowFrom = "", this.skyIsStale = true;
    gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf("posed"));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, row * texels, figure.rows, 0, gl.RGBA, gl.FLOAT, figure.posed);
  }

  /** @param {number[]} lamp */
  updateLight(lamp) {
    const gl = this.gl, lighting = data.lightings[value.lighting], [width, height, depth] = data.skySize;
    if (lighting.sky && lighting.sky !== this.sky) {
      this.sky = lighting.sky;
      gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf("sky"));
      gl.texSubImage3D(gl.TEXTURE_3D, 0, 0, 0, 0, width, height, depth, gl.RGB, gl.FLOAT,
        Float32Array.from(unpack(this.sky), steps => 2 ** (steps / data.skyStepsPerStop)));
    }
    gl.viewport(0, 0, data.shadowSide, data.shadowSide);
    if (lighting.sky && this.skyIsStale) {
      this.skyIsStale = false;
      gl.bindFramebuffer(gl.FRAMEBUFFER, this.skyTarget);
      this.drawPass("SKY", lamp, 0);
    }
    if (!lighting.lamp || this.shadowFrom === String(lamp)) return;
    this.shadowFrom = String(lamp);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowTarget);
    this.drawPass("SHADOW", lamp, 0);
  }

  draw() {
    const gl = this.gl, area = canvas.clientWidth * canvas.clientHeight;
    const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / Math.max(area, 1)));
    const size = [canvas.clientWidth, canvas.clientHeight].map(length => Math.max(Math.round(scale * length), 1));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const lamp = place(orbit(value["light across"], value["light up"]), [0, 0, -home.lampDistance], home.pivot);
    this.updatePose();
    this.updateLight(lamp);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    const width = eyeWidth(gl.drawingBufferWidth);
    for (const side of stereo() === "off" ? [0] : [-1, 1]) {
      if (stereo().startsWith("anaglyph")) gl.colorMask(side < 0, side > 0, side > 0, true);
      gl.viewport(side > 0 ? gl.drawingBufferWidth - width : 0, 0, width, gl.drawingBufferHeight);
      this.drawPass("BACKDROP", lamp, side);
      this.drawPass("SKIN", lamp, side);
    }
    gl.colorMask(true, true, true, true);
  }
}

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
    const fresh = new Painter(gl, await words(data.vertices), await words(data.indices));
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
