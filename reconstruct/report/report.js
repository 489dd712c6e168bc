// Fills report.html from its block of JSON. All text goes in as text, never as markup.

/**
 * @typedef {{check: string, severity: string, message: string, advice: string}} Finding
 * @typedef {{checks: string[], findings: Finding[], warnings: number, dropped: {message: string}[],
 *            lost: string[]}} Verdict
 * @typedef {{name: string, white?: number, jpeg?: string, png?: string}} Picture
 * @typedef {{name: string, width: number, height: number, orientation: number}} View
 * @typedef {{positions: string, triangles: string, toEye: number[]}} Mesh
 * @typedef {{scan: {mesh: object, settings: object, views: View[], sources?: {name: string}[]},
 *            verdict: Verdict | null, mesh: Mesh, preview: string, pictures: Picture[][]}} Report
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} key */
const words = (key) => key.replace(/_(px|mm|deg)$/, " ($1)").replace(/_/g, " ");

/**
 * @param {unknown} value
 * @returns {string}
 */
function format(value) {
  if (Array.isArray(value)) return value.map(format).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number")
    return value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: 3 });
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {[string, unknown][]} entries */
function facts(entries) {
  const items = entries.map(([key, value]) =>
    element("div", "", element("dt", "", words(key)), element("dd", "", format(value))));
  return element("dl", "", ...items);
}

/** @param {Verdict} verdict */
function showVerdict(verdict) {
  for (const check of verdict.checks) {
    const warned = verdict.findings.some((finding) => finding.check === check);
    byId("checks").append(element("li", warned ? "warned" : "", `${warned ? "!" : "✓"} ${check}`));
  }
  const notes = [
    ...verdict.findings.map((finding) => [finding.message, finding.advice]),
    ...verdict.dropped.map((frame) => [`Dropped ${frame.message}`, ""]),
    ...verdict.lost.map((loss) => [`As a result, ${loss}`, ""]),
  ];
  for (const [text, advice] of notes)
    byId("notes").append(element("div", "note", element("p", "", text), element("p", "dim", advice)));
  if (!notes.length) byId("notes").append("The take passed every check.");
}

/** @param {{name: string}[]} sources */
function showSources([first, ...others]) {
  byId("judged").textContent = "Merged from";
  byId("notes").append(element("p", "", `${first.name}, which gives the frame and the colour`));
  for (const { name, ...figures } of others) byId("notes").append(element("p", "", name), facts(Object.entries(figures)));
}

// For each EXIF orientation, where the stored picture's x and y axes point once it is upright.
const AXES = [[1, 0, 0, 1], [-1, 0, 0, 1], [-1, 0, 0, -1], [1, 0, 0, -1],
  [0, 1, 1, 0], [0, 1, -1, 0], [0, -1, -1, 0], [0, -1, 1, 0]];

/**
 * @param {Picture} picture
 * @param {View} view
 */
function figureOf(picture, view) {
  const scale = 360 / Math.max(view.width, view.height);
  const width = Math.ceil(view.width * scale), height = Math.ceil(view.height * scale);
  const [a, b, c, d] = AXES[view.orientation - 1];
  const canvas = document.createElement("canvas"), image = new Image();
  canvas.width = a ? width : height;
  canvas.height = a ? height : width;
  image.onload = () => {
    const context = contextOf(canvas);
    context.setTransform(a, b, c, d, canvas.width / 2, canvas.height / 2);
    context.drawImage(image, -width / 2, -height / 2, width, height);
  };
  image.src = picture.png ? `data:image/png;base64,${picture.png}` : `data:image/jpeg;base64,${picture.jpeg}`;
  const white = picture.white ? ` · white is ${format(picture.white)}` : "";
  return element("figure", "", canvas, element("figcaption", "", element("b", "", words(picture.name)), white));
}

/**
 * @param {View} view
 * @param {Picture[]} pictures
 */
function showView(view, pictures) {
  const elsewhere = ["name", "maps", "orientation", "K", "distortion", "R", "t"];
  byId("views").append(
    element("h2", "", `View ${view.name}`),
    facts(Object.entries(view).filter(([key]) => !elsewhere.includes(key))),
    element("div", "maps", ...pictures.map((picture) => figureOf(picture, view))));
}

/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;

/**
 * Moves the positions into a ball of radius 1 about the origin.
 * @param {Float32Array} positions
 */
function centre(positions) {
  for (let axis = 0; axis < 3; axis++) {
    const along = positions.filter((_, i) => i % 3 === axis);
    const middle = (along.reduce((p, q) => Math.min(p, q), Infinity) + along.reduce((p, q) => Math.max(p, q), -Infinity)) / 2;
    for (let i = axis; i < positions.length; i += 3) positions[i] -= middle;
  }
  let radius = 0;
  for (let i = 0; i < positions.length; i += 3) radius = Math.max(radius, Math.hypot(...positions.subarray(i, i + 3)));
  return positions.map((value) => value / radius);
}

/**
 * @param {Float32Array} p
 * @param {Uint32Array} triangles
 */
function vertexNormals(p, triangles) {
  const normals = new Float32Array(p.length);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t], b = 3 * triangles[t + 1], c = 3 * triangles[t + 2];
    for (let k = 0; k < 3; k++) {
      const u = (k + 1) % 3, v = (k + 2) % 3;
      const area = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      for (const corner of [a, b, c]) normals[corner + k] += area;
    }
  }
  return normals;
}

/**
 * @param {Float32Array} vectors
 * @param {number} yaw
 * @param {number} pitch
 */
function turn(vectors, yaw, pitch) {
  const out = new Float32Array(vectors.length);
  const cy = Math.cos(yaw), sy = Math.sin(yaw), cp = Math.cos(pitch), sp = Math.sin(pitch);
  for (let i = 0; i < out.length; i += 3) {
    const z = sy * vectors[i] + cy * vectors[i + 2];
    out[i] = cy * vectors[i] - sy * vectors[i + 2];
    out[i + 1] = cp * vectors[i + 1] - sp * z;
    out[i + 2] = sp * vectors[i + 1] + cp * z;
  }
  return out;
}

/**
 * Each vertex as x and y in pixels, nearness, and grey under a lamp at the upper left.
 * @param {ImageData} frame
 * @param {Float32Array} positions
 * @param {Float32Array} normals
 */
function project(frame, positions, normals) {
  const scale = Math.min(frame.width * 0.68, frame.height * 0.52);
  return Array.from({ length: positions.length / 3 }, (_, v) => {
    const i = 3 * v, length = Math.hypot(normals[i], normals[i + 1], normals[i + 2]) || 1;
    const lit = Math.max((-0.45 * normals[i] + 0.45 * normals[i + 1] + 0.77 * normals[i + 2]) / length, 0);
    return [frame.width / 2 + scale * positions[i], frame.height / 2 - scale * positions[i + 1],
      positions[i + 2] + 2, 235 * (0.03 + 0.9 * lit) ** 0.7];
  });
}

/**
 * Drawn without WebGL, which many remote desktops lack.
 * @param {ImageData} frame
 * @param {Float32Array} nearest
 * @param {number[][]} corners
 */
function fillTriangle(frame, nearest, [a, b, c]) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const left = Math.max(Math.ceil(Math.min(a[0], b[0], c[0])), 0), right = Math.min(Math.max(a[0], b[0], c[0]), frame.width - 1);
  const top = Math.max(Math.ceil(Math.min(a[1], b[1], c[1])), 0), bottom = Math.min(Math.max(a[1], b[1], c[1]), frame.height - 1);
  for (let y = top; y <= bottom; y++)
    for (let x = left; x <= right; x++) {
      const u = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / area;
      const v = ((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) / area;
      const w = 1 - u - v, at = y * frame.width + x, nearness = w * a[2] + u * b[2] + v * c[2];
      if (!(u >= 0 && v >= 0 && w >= -1e-6 && nearness > nearest[at])) continue;
      nearest[at] = nearness;
      frame.data.fill(area < 0 ? w * a[3] + u * b[3] + v * c[3] : 30, 4 * at, 4 * at + 3);
      frame.data[4 * at + 3] = 255;
    }
}

/** @param {Mesh} mesh */
function showMesh(mesh) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("mesh"));
  const positions = centre(new Float32Array(bytesOf(mesh.positions)));
  const triangles = new Uint32Array(bytesOf(mesh.triangles)), normals = vertexNormals(positions, triangles);
  let yaw = Math.atan2(mesh.toEye[0], mesh.toEye[2]), pitch = Math.asin(mesh.toEye[1] * 0.999);

  /** @type {(right: number, down: number) => void} */
  const turnBy = (right, down) => {
    yaw -= right;
    pitch = Math.max(-1.5, Math.min(1.5, pitch + down));
    const frame = new ImageData(canvas.width, canvas.height), nearest = new Float32Array(canvas.width * canvas.height);
    const seen = project(frame, turn(positions, yaw, pitch), turn(normals, yaw, pitch));
    for (let t = 0; t < triangles.length; t += 3)
      fillTriangle(frame, nearest, [seen[triangles[t]], seen[triangles[t + 1]], seen[triangles[t + 2]]]);
    contextOf(canvas).putImageData(frame, 0, 0);
  };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (event.buttons) turnBy(event.movementX / 150, event.movementY / 150);
  };
  canvas.onkeydown = (event) => {
    const way = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    turnBy([-0.2, 0.2, 0, 0][way], [0, 0, -0.2, 0.2][way]);
  };
  turnBy(0, 0);
}

/** @type {Report} */
const report = JSON.parse(String(byId("data").textContent));
byId("summary").append(facts([...Object.entries(report.scan.mesh), ...Object.entries(report.scan.settings)]));
if (report.verdict) showVerdict(report.verdict);
if (report.scan.sources) showSources(report.scan.sources);
byId("preview").setAttribute("src", `data:image/png;base64,${report.preview}`);
report.scan.views.forEach((view, index) => showView(view, report.pictures[index]));
byId("manifest").append(JSON.stringify(report.scan, null, 2).replace(/\[[^[\]{}]*\]/g, (list) => list.replace(/\n */g, " ")));
showMesh(report.mesh);
