// render/export/knobs.js: the exported page's data, and the view that its knobs give. They are the table of
// render/live/controls.c.

/** @typedef {import("./actor.js").Words} Words */
/** @typedef {{width: number, height: number, reductions: number, layers: string[]}} Layers */
/** @typedef {{name: string, keys: string[], step: number, least: number, most: number, first: number, wraps: boolean,
 *             fine: boolean, unit: ?string, choices: ?string[]}} Knob */
/** @typedef {{pivot: number[], axes: number[][], distance: number, field: number[], lampDistance: number,
 *             lampPower: number}} Home */

export const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{name: string, shader: string, shoulder: boolean, firstMap: number, knobs: Knob[], home: Home, ball: number[],
 *          lift: number, shadowSide: number, skySize: number[], skyStepsPerStop: number,
 *          lightings: {lamp: boolean, sky: ?Words}[], vertices: Words, indices: Words, maps: Layers[],
 *          mapRanges: number[], actor: ?import("./actor.js").ActorData}} */
export const data = JSON.parse(element("data").textContent || "");
export const home = data.home;
export const canvas = /** @type {HTMLCanvasElement} */ (element("picture"));
export const RADIANS = Math.PI / 180;

const knobs = new Map(data.knobs.map(knob => [knob.name, knob]));
/** @type {Record<string, number>} */
export const value = {};
export const knobOf = (/** @type {string} */ name) => /** @type {Knob} */ (knobs.get(name));
export const zoom = () => 2 ** value.zoom;
export const stereo = () => (knobOf("stereo").choices || [])[value.stereo];

export const eyeWidth = (/** @type {number} */ width) => Math.max(stereo() === "side-by-side" ? Math.floor(width / 2) : width, 1);

/** At the pivot's depth. */
export const pixelMm = (width = canvas.clientWidth, height = canvas.clientHeight) =>
  Math.max(home.field[0] / eyeWidth(width), home.field[1] / height) / zoom();

/** @type {(axes: number[][], own: number[], origin?: number[]) => number[]} */
export const place = (axes, own, origin = [0, 0, 0]) =>
  origin.map((from, i) => from + axes[0][i] * own[0] + axes[1][i] * own[1] + axes[2][i] * own[2]);

/** The axes of something that faces the pivot.
 *  @type {(yawDeg: number, pitchDeg: number) => number[][]} */
export function orbit(yawDeg, pitchDeg) {
  const [c, s, cp, sp] = [yawDeg, pitchDeg].reduce(
    (list, angle) => [...list, Math.cos(angle * RADIANS), Math.sin(angle * RADIANS)], /** @type {number[]} */ ([]));
  return [[c, 0, s], [s * sp, cp, -c * sp], [-s * cp, sp, c * cp]].map(own => place(home.axes, own));
}
