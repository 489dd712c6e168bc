// render/export/painter.js: the exported page draws as render/live/painter.c does, with the same shader.

import {RADIANS, canvas, data, eyeWidth, home, knobOf, orbit, pixelMm, place, stereo, value, zoom} from "./knobs.js";

/** @typedef {import("./actor.js").Words} Words */
/** @typedef {import("./actor.js").Figure} Figure */
/** @typedef {import("./knobs.js").Layers} Layers */

const MOST_PIXELS = 4e6;
export const SAMPLERS =
  ["fine_maps", "soft_maps", "fine_changes", "soft_changes", "pictures", "shadow_map", "sky", "sky_depths", "posed"];

// Unpacking

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/** The reverse of lk_pack_words.
 *  @param {Words} packed */
export function unpack({count, stride, bytes}, source = fromBase64(bytes)) {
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
export async function inflate(packed) {
  const Inflater = /** @type {any} */ (window).DecompressionStream;
  if (!Inflater) throw new Error("this browser is too old to unpack an actor");
  const stream = /** @type {any} */ (new Blob([fromBase64(packed.bytes)]).stream()).pipeThrough(new Inflater("deflate"));
  return unpack(packed, new Uint8Array(await new Response(stream).arrayBuffer()));
}

// Drawing

export class Painter {
  /** @param {WebGL2RenderingContext} gl @param {Int32Array} vertices @param {Int32Array} indices
   *  @param {?Figure} figure */
  constructor(gl, vertices, indices, figure) {
    this.gl = gl;
    this.figure = figure;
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
    const {gl, figure} = this, values = figure ? figure.acting.values() : [];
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
