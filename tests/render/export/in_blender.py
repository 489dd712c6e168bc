"""Blender's side of test_programs.c: it writes what it finds in FOLDER's exports to FOLDER/findings.json.

usage: blender -b --factory-startup -P in_blender.py -- FOLDER PICTURES
"""

import json
import math
import runpy
import struct
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

FRAME, RATE = 6, 25
SIDE, FIELD_M = 40, 0.08  # of the renders, so that a pixel is 2 mm
FOLDER, PICTURES = (Path(text).absolute() for text in sys.argv[sys.argv.index("--") + 1:])

setattr(np, "bool", bool)  # Blender 3.4's importers use this name, which Debian's numpy no longer has


def clear() -> None:
    for things in (bpy.data.objects, bpy.data.materials, bpy.data.images):
        for thing in list(things):
            things.remove(thing)
    bpy.context.scene.render.fps = RATE
    bpy.context.scene.frame_set(0)


def face() -> Any:
    return next(thing for thing in bpy.data.objects if thing.type == "MESH")


def points_mm(unit_mm: float = 1000) -> Any:
    """In the stage's axes, if the head is upright in Blender."""
    shown = face().evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = (shown.matrix_world @ vertex.co * unit_mm for vertex in shown.data.vertices)
    return [[p.x, p.z, -p.y] for p in points]


def rig_findings() -> dict[str, Any]:
    bpy.context.scene.frame_set(FRAME)
    found = {"posed": points_mm(), "faces": len(face().data.polygons),
             "shapes": [key.name for key in face().data.shape_keys.key_blocks[1:]]}
    bpy.context.scene.frame_set(0)
    return found


def render(path: Path) -> Any:
    """From the front, with a sun high above. Rows run upward."""
    scene = bpy.context.scene
    if "eye" not in bpy.data.objects:
        scene.camera = bpy.data.objects.new("eye", bpy.data.cameras.new("eye"))
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        scene.camera.location, scene.camera.rotation_euler = (0, -1, 0), (math.pi / 2, 0, 0)
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", FIELD_M
        sun.rotation_euler, sun.data.energy = (math.radians(30), 0, 0), 4
        scene.collection.objects.link(scene.camera)
        scene.collection.objects.link(sun)
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(FOLDER / "render.exr")
    bpy.ops.render.render(write_still=True)
    scene.render.image_settings.file_format = "PNG"
    bpy.data.images["Render Result"].save_render(str(path))
    return np.array(bpy.data.images.load(str(FOLDER / "render.exr")).pixels).reshape(SIDE, SIDE, 4)


def render_input(name: str, scale: float = 1, offset: float = 0) -> Any:
    """What the skin's shader is given."""
    tree = face().data.materials[0].node_tree
    shader, output = (next(n for n in tree.nodes if n.type == kind) for kind in ("BSDF_PRINCIPLED", "OUTPUT_MATERIAL"))
    positive = tree.nodes.new("ShaderNodeVectorMath")
    positive.operation = "MULTIPLY_ADD"
    positive.inputs[1].default_value, positive.inputs[2].default_value = (scale,) * 3, (offset,) * 3
    tree.links.new(shader.inputs[name].links[0].from_socket, positive.inputs[0])
    tree.links.new(positive.outputs[0], output.inputs["Surface"])
    return (render(FOLDER / "input.png") - offset) / scale


def bump_findings(name: str) -> dict[str, float]:
    """At 12 mm above the bump's top and below it."""
    above, below = (np.s_[SIDE // 2 + rows - 1:SIDE // 2 + rows + 1, SIDE // 2 - 1:SIDE // 2 + 1] for rows in (6, -6))
    light, normals = render(PICTURES / f"blender_{name}.png")[..., 0], render_input("Normal", 0.5, 0.5)
    slopes = normals[..., 2] / -normals[..., 1]
    return {"brighter": float(light[above].mean() / light[below].mean()),
            "slope": float(slopes[above].mean() - slopes[below].mean()) / 2}


def reds(shape: str) -> list[float]:
    """The albedo's, twice at the sitter's right and once at the left, with `shape` on."""
    face().data.shape_keys.key_blocks[shape].value = 1
    row = render_input("Base Color")[SIDE // 2, :, 0]
    return [float(row[column]) for column in (2, 10, SIDE - 3)]


def build(folder: Path, **options: Any) -> None:
    clear()
    runpy.run_path(str(folder / "blender.py"))["build"](folder, **options)


def in_source_order(points: list[Any], path: Path) -> list[Any]:
    """Blender keeps a GLB's vertices in order, and the file says which of the actor's each is."""
    data = path.read_bytes()
    length = struct.unpack_from("<I", data, 12)[0]
    root, numbers = json.loads(data[20:20 + length]), []
    for primitive in root["meshes"][0]["primitives"]:
        accessor = root["accessors"][primitive["attributes"]["_VERTEX"]]
        start = 28 + length + root["bufferViews"][accessor["bufferView"]]["byteOffset"]
        numbers += list(struct.unpack_from(f"<{accessor['count']}f", data, start))
    return [points[numbers.index(number)] for number in sorted(set(numbers))]


def try_importers(found: dict[str, Any]) -> None:
    clear()
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / "game.glb"))
    found["glb"], found["glb_bump"] = rig_findings(), bump_findings("glb")
    found["glb"]["posed"] = in_source_order(found["glb"]["posed"], FOLDER / "game.glb")
    clear()
    bpy.ops.wm.obj_import(filepath=str(FOLDER / "plain.obj"))
    found["obj"] = points_mm(10)
    assert any(image.size[0] for image in bpy.data.images if image.name == "color.png")
    clear()
    bpy.ops.import_mesh.ply(filepath=str(FOLDER / "plain.ply"))
    found["ply"] = [list(vertex.co) for vertex in face().data.vertices]
    clear()
    bpy.ops.import_mesh.stl(filepath=str(FOLDER / "plain.stl"))
    found["stl_size"] = list(face().dimensions)


def try_script(found: dict[str, Any]) -> None:
    build(FOLDER / "game_glb", fbx=FOLDER / "game.fbx")
    found["script"] = rig_findings()
    found["game_bump"], found["game_reds"] = bump_findings("game"), reds("mouthSmileLeft")
    clear()
    bpy.ops.import_scene.fbx(filepath=str(FOLDER / "game.fbx"), anim_offset=0)
    found["fbx"] = rig_findings()
    build(FOLDER / "film_usda", subdivisions=0)
    found["film_bump"], found["film_reds"] = bump_findings("film"), reds("mouthSmileLeft")
    build(FOLDER / "film_usda")
    found["displaced_bump"] = bump_findings("displaced")
    build(next((FOLDER / "odd").glob("*_usda")))
    found["odd_shape"] = face().data.shape_keys.key_blocks[-1].name
    found["tile_reds"] = reds(found["odd_shape"])


def main() -> None:
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", SIDE, SIDE
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 16, False, 1
    scene.world = None
    found: dict[str, Any] = {}
    try_importers(found)
    try_script(found)
    (FOLDER / "findings.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main()
