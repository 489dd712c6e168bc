// render/export/actor.js: an actor on the exported page. It poses as core/posing.c and render/live/figure.c do, and its
// sliders are the table of render/live/sliders.c.

/** @typedef {{count: number, stride: number, bytes: string, steps?: number}} Words */
/** @typedef {{name: string, group: string, channel: number, least: number, most: number, isAngle: boolean}} Slider */
/** @typedef {{sliders: Slider[], given: number[], rate: number, times: Words, keys: Words}} ActingData */
/** @typedef {{drive: string, drivers: number[], span: number[], expression: number, offsets: Words, shares: ?Words}} Shape */
/** @typedef {{channels: {position: number, angles: number, joints: number, weights: number},
 *             layout: {row: number, texels: number, shown: number, skyMaps: number}, neutral: Words, triangles: Words,
 *             shapes: Shape[], joints: {parent: number, at: number[]}[], jointShares: Words,
 *             gazes: {shape: number, joint: number, turn: number[]}[], eyeballs: Words, acting: ActingData}} ActorData */
/** @typedef {(packed: Words) => Promise<Int32Array>} Inflate */
/** @typedef {number[]} Motion three columns of a rotation, and then a shift */

const AXES = [0, 1, 2];

/** @type {(inflate: Inflate, packed: Words) => Promise<Float32Array>} */
async function inflateFloats(inflate, packed) {
  const floats = new Float32Array(await inflate(packed)), step = 1 / (packed.steps || 1);
  for (let i = 0; i < floats.length; i++) floats[i] *= step;
  return floats;
}

/** Only the vertices that a shape moves, which are few in most.
 *  @param {Float32Array} offsets */
function sparse(offsets) {
  const moved = [];
  for (let i = 0; i < offsets.length; i += 3) if (offsets[i] || offsets[i + 1] || offsets[i + 2]) moved.push(i / 3);
  const kept = new Float32Array(3 * moved.length);
  for (let i = 0; i < kept.length; i++) kept[i] = offsets[3 * moved[Math.floor(i / 3)] + i % 3];
  return {moved: Int32Array.from(moved), offsets: kept};
}

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(motion: Motion, vector: number[]) => number[]} */
const rotated = (m, [x, y, z]) => AXES.map(k => m[k] * x + m[3 + k] * y + m[6 + k] * z);

/** About Z, then X, then Y, and then by the parent's rotation. The pivot goes where the parent takes it.
 *  @type {(parent: Motion, turnsDeg: number[], pivot: number[]) => Motion} */
function turnedAbout(parent, turnsDeg, pivot) {
  const [[cx, sx], [cy, sy], [cz, sz]] = turnsDeg.map(deg => [Math.cos(deg * Math.PI / 180), Math.sin(deg * Math.PI / 180)]);
  const columns = [[cy * cz + sy * sx * sz, cx * sz, cy * sx * sz - sy * cz],
    [sy * sx * cz - cy * sz, cx * cz, cy * sx * cz + sy * sz], [sy * cx, -sx, cy * cx]].map(own => rotated(parent, own));
  const rotation = [...columns[0], ...columns[1], ...columns[2]];
  return [...rotation, ...AXES.map(k => parent[9 + k] + rotated(parent, pivot)[k] - rotated(rotation, pivot)[k])];
}

/** An animation and what has been added to it, as lk_sliders. */
export class Acting {
  /** @param {ActingData} source @param {number[]} times @param {Float32Array} keys */
  constructor(source, times, keys) {
    this.source = source, this.times = times, this.keys = keys;
    this.length = times.length ? times[times.length - 1] : 0;
    this.added = [...source.given], this.time = 0, this.playing = false;
  }

  reset() {
    this.added = [...this.source.given];
    this.seek(0);
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.min(Math.max(time, 0), this.length), this.playing = false;
  }

  /** @param {number} passed */
  advance(passed) {
    if (this.playing) this.time = (this.time + passed) % this.length;
  }

  /** Whether the key is one of theirs.
   *  @param {string} key */
  press(key) {
    if (!this.length || ![" ", "<", ">"].includes(key)) return false;
    if (key === " ") this.playing = !this.playing;
    else this.seek(this.time + (key === ">" ? 1 : -1) / this.source.rate);
    return true;
  }

  /** Every channel, now. */
  values() {
    const {times, keys, added} = this, width = added.length;
    if (!times.length) return [...added];
    let from = 0, to = times.length - 1;
    while (to - from > 1) {
      const middle = (from + to) >> 1;
      if (times[middle] <= this.time) from = middle;
      else to = middle;
    }
    const share = times[to] > times[from] ? (this.time - times[from]) / (times[to] - times[from]) : 1;
    return added.map((more, c) => more + (1 - share) * keys[from * width + c] + share * keys[to * width + c]);
  }

  /** @param {number} channel @param {number} to */
  set(channel, to) {
    this.added[channel] = 0;
    this.added[channel] = to - this.values()[channel];
  }
}

/** @type {(source: ActorData, inflate: Inflate) => Promise<Figure>} */
export async function loadFigure(source, inflate) {
  const floats = (/** @type {Words} */ packed) => inflateFloats(inflate, packed), shapes = [];
  for (const shape of source.shapes)
    shapes.push({...sparse(await floats(shape.offsets)), shares: shape.shares && await floats(shape.shares)});
  const {times, keys} = source.acting;
  const seconds = Array.from(await inflate(times), steps => steps / (times.steps || 1));
  return new Figure(source, new Acting(source.acting, seconds, await floats(keys)), {
    shapes, neutral: await floats(source.neutral), triangles: await inflate(source.triangles),
    jointShares: await floats(source.jointShares), eyeballs: await inflate(source.eyeballs)});
}

export class Figure {
  /** @param {ActorData} source @param {Acting} acting
   *  @param {{shapes: {moved: Int32Array, offsets: Float32Array, shares: ?Float32Array}[], neutral: Float32Array,
   *           triangles: Int32Array, jointShares: Float32Array, eyeballs: Int32Array}} mesh */
  constructor(source, acting, mesh) {
    this.source = source, this.acting = acting, this.mesh = mesh;
    this.count = mesh.neutral.length / 3;
    this.rows = Math.floor(this.count / source.layout.row) + 1;
    this.stride = 4 * source.layout.texels;
    this.posed = new Float32Array(this.rows * source.layout.row * this.stride); // as lk_posed_vertex
  }

  /** As lk_actor_weights.
   *  @param {number[]} controls */
  weigh(controls) {
    const weights = [...controls];
    this.source.shapes.forEach(({drive, drivers, span: [start, peak, end]}, s) => {
      const product = drivers.reduce((sofar, driver) => sofar * weights[driver], 1);
      if (drive === "corrective") weights[s] = product;
      if (drive !== "between") return;
      if (product <= start || product >= end) weights[s] = 0;
      else weights[s] = product < peak ? (product - start) / (peak - start) : (end - product) / (end - peak);
    });
    return weights;
  }

  /** The weights for all but the eyeballs, which follow the eyes' joints as if those were the gaze shapes.
   *  @param {number[]} weights @param {number[][]} turns */
  followGaze(weights, turns) {
    const looking = [...weights];
    for (const {shape, joint, turn} of this.source.gazes)
      looking[shape] = Math.max(Math.min(weights[shape] + dot(turns[joint], turn) / dot(turn, turn), 1), weights[shape]);
    return this.weigh(looking);
  }

  /** @param {number[]} weights @param {number[]} followed */
  blend(weights, followed) {
    const {neutral, shapes, eyeballs} = this.mesh, positions = neutral.slice();
    shapes.forEach(({moved, offsets}, s) => {
      for (let i = 0; (weights[s] || followed[s]) && i < moved.length; i++) {
        const weight = eyeballs[moved[i]] ? weights[s] : followed[s];
        for (let k = 0; k < 3; k++) positions[3 * moved[i] + k] += weight * offsets[3 * i + k];
      }
    });
    return positions;
  }

  /** @param {Float32Array} rest @param {Motion[]} joints @param {Motion} whole */
  skin(rest, joints, whole) {
    const {posed, stride, mesh: {jointShares}} = this, count = joints.length;
    for (let v = 0; v < this.count; v++) {
      const x = rest[3 * v], y = rest[3 * v + 1], z = rest[3 * v + 2];
      let left = 1;
      for (let j = 0; j <= count; j++) {
        // What rounding has left of the shares goes with the whole actor.
        const share = j < count ? jointShares[v * count + j] : left, m = j < count ? joints[j] : whole;
        for (let k = 0; share && k < 3; k++) posed[v * stride + k] += share * (m[k] * x + m[3 + k] * y + m[6 + k] * z + m[9 + k]);
        left -= share;
      }
    }
  }

  /** As lk_mesh_normals, but the shader makes them unit. */
  addNormals() {
    const {posed: p, stride, mesh: {triangles}} = this;
    for (let t = 0; t < triangles.length; t += 3) {
      const a = triangles[t] * stride, b = triangles[t + 1] * stride, c = triangles[t + 2] * stride;
      for (let k = 0; k < 3; k++) {
        const i = (k + 1) % 3, j = (k + 2) % 3;
        const area = (p[b + i] - p[a + i]) * (p[c + j] - p[a + j]) - (p[b + j] - p[a + j]) * (p[c + i] - p[a + i]);
        p[a + 4 + k] += area, p[b + 4 + k] += area, p[c + 4 + k] += area;
      }
    }
  }

  /** Gives the strongest expressions, whose shares it has filled in.
   *  @param {number[]} weights */
  showMaps(weights) {
    const {posed, stride, source: {shapes, layout}} = this;
    /** @type {Map<number, number>} */
    const strengths = new Map();
    shapes.forEach(({expression}, s) => {
      if (expression >= 0 && weights[s]) strengths.set(expression, (strengths.get(expression) || 0) + Math.abs(weights[s]));
    });
    const shown = [...strengths].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, layout.shown).map(each => each[0]);
    shapes.forEach(({expression}, s) => {
      const slot = shown.indexOf(expression), shares = this.mesh.shapes[s].shares;
      for (let v = 0; slot >= 0 && weights[s] && v < this.count; v++)
        posed[v * stride + 8 + slot] += weights[s] * (shares ? shares[v] : 1);
    });
    return shown;
  }

  /** As lk_model_enclose. */
  enclose() {
    const {posed, stride} = this, end = this.count * stride;
    const [x, y, z] = AXES.map(k => {
      let low = Infinity, high = -Infinity;
      for (let at = k; at < end; at += stride) low = Math.min(low, posed[at]), high = Math.max(high, posed[at]);
      return (low + high) / 2;
    });
    let most = 0;
    for (let at = 0; at < end; at += stride)
      most = Math.max(most, (posed[at] - x) ** 2 + (posed[at + 1] - y) ** 2 + (posed[at + 2] - z) ** 2);
    return [x, y, z, Math.sqrt(most)];
  }

  /** Fills `posed`, and gives the rest of an lk_stance.
   *  @param {number[]} values */
  pose(values) {
    const {channels, joints} = this.source, three = (/** @type {number} */ first) => values.slice(first, first + 3);
    const turns = joints.map((_, j) => three(channels.joints + 3 * j)), weights = this.weigh(values.slice(channels.weights));
    const whole = turnedAbout([1, 0, 0, 0, 1, 0, 0, 0, 1, ...three(channels.position)], three(channels.angles), [0, 0, 0]);
    /** @type {Motion[]} */
    const motions = [];
    joints.forEach(({parent, at}, j) => motions.push(turnedAbout(parent < 0 ? whole : motions[parent], turns[j], at)));
    this.posed.fill(0);
    this.skin(this.blend(weights, this.followGaze(weights, turns)), motions, whole);
    this.addNormals();
    return {shown: this.showMaps(weights), ball: this.enclose()};
  }
}

/** Builds the sliders in `board`, and gives the function that shows their values.
 *  @type {(board: HTMLElement, acting: Acting, changed: () => void) => () => void} */
export function addSliders(board, acting, changed) {
  const find = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (board.querySelector(selector));
  /** @type {<K extends keyof HTMLElementTagNameMap>(parent: Element, tag: K, fields?: object) => HTMLElementTagNameMap[K]} */
  const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
  let grid = board;
  const rows = acting.source.sliders.map(({name, group, channel, least, most, isAngle}, i, all) => {
    if (!i || group !== all[i - 1].group) {
      const folder = add(find("#groups"), "details", {open: !i});
      add(folder, "summary", {textContent: group});
      grid = add(folder, "div", {className: "sliders"});
    }
    const label = add(grid, "label", {textContent: name, title: name, htmlFor: `slider-${i}`});
    const input = add(grid, "input", {type: "range", id: label.htmlFor, name, min: least, max: most, step: isAngle ? 0.5 : 0.01});
    input.oninput = () => (acting.set(channel, Number(input.value)), changed());
    label.onclick = () => (acting.set(channel, 0), changed());
    return {label, input, shown: add(grid, "output"), channel, isAngle};
  });
  const [play, time, clock] = ["#play", "#time", "#clock"].map(find);
  find("#transport").hidden = !acting.length;
  time.max = String(acting.length);
  time.oninput = () => (acting.seek(Number(time.value)), changed());
  play.onclick = () => (acting.press(" "), changed());
  return () => {
    const values = acting.values();
    for (const {label, input, shown, channel, isAngle} of rows) {
      input.value = String(values[channel]);
      shown.textContent = isAngle ? `${Math.round(values[channel])}°` : values[channel].toFixed(2);
      label.classList.toggle("on", values[channel] !== 0);
    }
    play.textContent = acting.playing ? "Pause" : "Play";
    time.value = String(acting.time), clock.textContent = `${acting.time.toFixed(2)} s`;
  };
}
