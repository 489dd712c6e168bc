"""Builds the export that lies beside this script in Blender: the mesh, the rig, the skin and any animation.

usage: blender -P blender.py
       blender -b -P blender.py -- [--level N] [--subdivide N] [--save FILE.blend] [--fbx FILE.fbx]
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any, BinaryIO, Optional

import bpy
import numpy as np

METRES_PER_MM = 1e-3
BLENDER_FROM_STAGE = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)  # Blender's Z is up
MOST_SPECULAR = 0.08  # the reflectance at which Blender's specular is 1

# Blender 4 has the first of these names, and Blender 3 the last.
COLOR_SPACES = {"sRGB": ["sRGB"], "raw": ["Non-Color"], "linear sRGB": ["Linear Rec.709", "Linear"],
                "ACEScg": ["ACEScg", "Linear ACEScg"]}
SPECULAR, SUBSURFACE = ["Specular IOR Level", "Specular"], ["Subsurface Weight", "Subsurface"]


def first_known(names: list[str], known: Any) -> str:
    for name in names:
        if name in known:
            return name
    raise SystemExit(f"this Blender has none of: {', '.join(names)}")


def read(file: BinaryIO, kind: str, width: int = 1) -> Any:
    numbers = np.frombuffer(file.read(int.from_bytes(file.read(8), "little")), kind)
    return numbers.reshape(-1, width) if width > 1 else numbers


def placed(points_mm: Any) -> Any:
    return np.asarray(points_mm, np.float32) @ BLENDER_FROM_STAGE.T * np.float32(METRES_PER_MM)


def drive(owner: Any, path: str, expression: str, keys: list[Any]) -> None:
    """`expression` calls the shape keys' values a, b, c and d. It is simple enough to run with scripts disabled."""
    driver = owner.driver_add(path).driver
    for name, key in zip("abcd", keys):
        variable = driver.variables.new()
        variable.name, target = name, variable.targets[0]
        target.id_type, target.id, target.data_path = "KEY", key.id_data, key.path_from_id("value")
    driver.expression = expression


def animate(owner: Any, path: str, frames: Any, values: Any) -> None:
    """`values` has a column for each of the property's numbers."""
    owner.keyframe_insert(path, frame=float(frames[0]))
    curves = owner.id_data.animation_data.action.fcurves
    for index, column in enumerate(values.T):
        curve = curves.find(owner.path_from_id(path), index=index)
        curve.keyframe_points.add(len(frames) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack((frames, column)).astype(np.float32).ravel())
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
        curve.update()


class Head:
    """One level of the export, as objects in the scene."""

    def __init__(self, folder: Path, number: int) -> None:
        self.manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
        if not 0 <= number < len(self.manifest["levels"]):
            raise SystemExit(f"--level: this export has levels 0 to {len(self.manifest['levels']) - 1}")
        self.folder, self.level = folder, self.manifest["levels"][number]
        self.keys: dict[str, Any] = {}  # by the shapes' own names, which Blender may have cut short
        self.shares: dict[str, str] = {}  # the attribute that says where a shape brings its maps on
        self.skeleton: Any = None
        with open(folder / self.level["folder"] / "blender.bin", "rb") as file:
            self.add_mesh(file)
            if self.manifest["of"] == "actor":
                self.add_skeleton(read(file, "<f4", len(self.manifest["joints"])))
                self.add_shapes(file)
                self.add_animation(file)

    def add_mesh(self, file: BinaryIO) -> None:
        self.positions, normals = placed(read(file, "<f4", 3)), read(file, "<f4", 3) @ BLENDER_FROM_STAGE.T
        uvs, starts, corners, parts = read(file, "<f4", 2), read(file, "<i4"), read(file, "<i4", 2), read(file, "<i4")
        mesh = bpy.data.meshes.new("face")
        mesh.from_pydata(self.positions.tolist(), [], [face.tolist() for face in np.split(corners[:, 0], starts[1:-1])])
        mesh.uv_layers.new().data.foreach_set("uv", uvs[corners[:, 1]].ravel())
        mesh.polygons.foreach_set("material_index", parts)
        mesh.polygons.foreach_set("use_smooth", np.ones(len(parts), bool))
        if hasattr(mesh, "use_auto_smooth"):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set_from_vertices(normals.tolist())  # those that the maps were baked against
        self.face = bpy.data.objects.new("face", mesh)
        bpy.context.collection.objects.link(self.face)

    def add_skeleton(self, shares: Any) -> None:
        self.skeleton = bpy.data.objects.new("skeleton", bpy.data.armatures.new("skeleton"))
        bpy.context.collection.objects.link(self.skeleton)
        bpy.context.view_layer.objects.active = self.skeleton
        bpy.ops.object.mode_set(mode="EDIT")
        bones = self.skeleton.data.edit_bones
        for joint, held in zip(self.manifest["joints"], shares.T):
            bone = bones.new(joint["name"])
            bone.head = placed(joint["position_mm"])
            bone.tail = placed(np.add(joint["position_mm"], (0, 20, 0)))  # so its axes are the stage's
            bone.parent = bones.get(joint["parent"] or "")
            group = self.face.vertex_groups.new(name=joint["name"])
            for vertex in np.flatnonzero(held):
                group.add([int(vertex)], float(held[vertex]), "REPLACE")
        bpy.ops.object.mode_set(mode="OBJECT")
        self.face.parent = self.face.modifiers.new("joints", "ARMATURE").object = self.skeleton

    def add_shapes(self, file: BinaryIO) -> None:
        self.face.shape_key_add(name="Basis")
        for index, shape in enumerate(self.manifest["shapes"]):
            moved, offsets, shares = read(file, "<i4"), placed(read(file, "<f4", 3)), read(file, "<f4")
            positions = self.positions.copy()
            positions[moved] += offsets
            key = self.keys[shape["name"]] = self.face.shape_key_add(name=shape["name"], from_mix=False)
            key.data.foreach_set("co", positions.ravel())
            key.value = 0
            drivers = [self.keys[name] for name in shape.get("drivers", [])]
            if shape["drive"] == "corrective":
                drive(key, "value", " * ".join("abcd"[:len(drivers)]), drivers)
            elif shape["drive"] == "between":
                start, peak, end = shape["span"]
                rising, falling = f"(a - {start}) / {max(peak - start, 1e-6)}", f"({end} - a) / {max(end - peak, 1e-6)}"
                drive(key, "value", f"max(0, min({rising}, {falling}))", drivers)
            if len(shares):
                self.shares[shape["name"]] = f"share_{index}"
                self.face.data.attributes.new(f"share_{index}", "FLOAT", "POINT").data.foreach_set("value", shares)

    def add_animation(self, file: BinaryIO) -> None:
        if "animation" not in self.manifest:
            return
        scene, rate = bpy.context.scene, self.manifest["animation"]["frames_per_s"]
        frames = read(file, "<f4") * rate
        weights, joints = read(file, "<f4").reshape(len(frames), -1), read(file, "<f4").reshape(len(frames), -1)
        scene.render.fps = math.ceil(rate)
        scene.render.fps_base, scene.frame_start, scene.frame_end = scene.render.fps / rate, 0, round(float(frames[-1]))
        for shape, column in zip(self.manifest["shapes"], weights.T):
            if shape["drive"] == "control" and column.any():
                key = self.keys[shape["name"]]
                key.slider_min, key.slider_max = min(0, float(column.min())), max(1, float(column.max()))
                animate(key, "value", frames, column[:, None])
        bones = [self.skeleton.pose.bones[joint["name"]] for joint in self.manifest["joints"]]
        moves_mm = joints[:, :3] - self.manifest["joints"][0]["position_mm"]
        animate(bones[0], "location", frames, moves_mm * METRES_PER_MM)
        for index, bone in enumerate(bones):
            animate(bone, "rotation_quaternion", frames, np.roll(joints[:, 3 + 4 * index:7 + 4 * index], 1, axis=1))
        scene.frame_set(0)


class Material:
    """A Principled BSDF, and the means to build on it."""

    def __init__(self, head: Head, name: str) -> None:
        self.head, self.material = head, bpy.data.materials.new(name)
        self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.shader, self.output = (next(node for node in self.tree.nodes if node.type == kind)
                                    for kind in ("BSDF_PRINCIPLED", "OUTPUT_MATERIAL"))
        self.weights: dict[str, Any] = {}
        self.pictures: dict[str, Any] = {}

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def set(self, names: list[str], value: Any) -> None:
        self.feed(self.shader.inputs[first_known(names, self.shader.inputs)], value)

    def node(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        node = self.tree.nodes.new("ShaderNode" + kind)
        count = len(self.tree.nodes)
        node.location = (-400 - 300 * (count // 8), 300 - 300 * (count % 8))
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, value in zip(node.inputs, inputs):
            self.feed(socket, value)
        return node

    def sum(self, a: Any, b: Any, onto: Any) -> Any:
        """a times b, plus `onto`. A number stands for three."""
        inputs = [(value,) * 3 if isinstance(value, (int, float)) else value for value in (a, b, onto)]
        return self.node("VectorMath", *inputs, operation="MULTIPLY_ADD").outputs[0]

    def picture(self, name: str) -> Any:
        """`name` is within the level's folder. The manifest gives its colour space."""
        if name not in self.pictures:
            tiles, name_in_list = self.head.level["tiles"], self.head.level["folder"] + name
            first = name_in_list.replace("<UDIM>", str(tiles[0]))
            image = bpy.data.images.load(str(self.head.folder / first), check_existing=True)
            if first != name_in_list:
                image.source, image.filepath = "TILED", str(self.head.folder / name_in_list)
                image.reload()
            space = next(file["color_space"] for file in self.head.manifest["files"] if file["file"] == first)
            settings = image.colorspace_settings
            settings.name = first_known(COLOR_SPACES[space], settings.bl_rna.properties["name"].enum_items)
            self.pictures[name] = self.node("TexImage", image=image).outputs["Color"]
        return self.pictures[name]

    def map(self, stem: str, extension: str) -> Any:
        return self.picture(stem + ("." if self.head.level["tiles"] == [1001] else ".<UDIM>.") + extension)

    def basic_normals(self) -> Any:
        return self.map("maps/normal_down" if self.head.manifest["normal_y"] == "-Y" else "maps/normal", "png")

    def weight(self, shape: str) -> Any:
        if shape not in self.weights:
            self.weights[shape] = self.node("Value", label=shape).outputs[0]
            drive(self.weights[shape], "default_value", "a", [self.head.keys[shape]])
        return self.weights[shape]

    def normal(self, coded: Any, down: bool = False) -> Any:
        return self.node("NormalMap", 1, self.sum(coded, (1, -1, 1), (0, 1, 0)) if down else coded).outputs[0]

    def scatter(self, color: Any) -> None:
        self.shader.subsurface_method = "BURLEY"
        self.set(["Base Color"], color)
        self.set(SUBSURFACE, 1)
        self.set(["Subsurface Scale", "Subsurface Color"], 1 if "Subsurface Scale" in self.shader.inputs else color)
        scale = 4 * math.pi * METRES_PER_MM  # Cycles divides the radius by 4 pi
        self.set(["Subsurface Radius"], [scale * radius for radius in self.head.manifest["scatter_radius_mm"]])


def part_material(head: Head, part: dict[str, Any]) -> Any:
    made = Material(head, part["name"])
    made.set(["Base Color"], made.picture(part["picture"]) if "picture" in part else (*part["color"], 1))
    made.set(["Roughness"], part["roughness"])
    if part["clear"]:
        made.set(["Alpha"], 0)
        made.material.blend_method = "CLIP"
    return made.material


def simple_skin(head: Head) -> Any:
    """As much as FBX can carry."""
    made = Material(head, "skin")
    made.set(["Base Color"], made.map("maps/color", "png"))
    made.set(["Normal"], made.normal(made.basic_normals()))
    return made.material


def game_skin(head: Head) -> Any:
    made, down = Material(head, "skin"), head.manifest["normal_y"] == "-Y"
    strengths: dict[int, Any] = {}
    for row in head.level.get("wrinkles", []):
        mask = made.node("SeparateXYZ", made.picture(row["mask"])).outputs["RGB".index(row["channel"])]
        weight = made.sum(made.weight(row["shape"]), row["gain"], 0)
        strengths[row["map"]] = made.sum(mask, weight, strengths.get(row["map"], 0))

    def wrinkled(neutral: Any, kind: str) -> Any:
        value = neutral
        for number, strength in strengths.items():
            value = made.sum(made.sum(neutral, -1, made.map(f"maps/wrinkle_{kind}_{number}", "png")), strength, value)
        return value

    packed = made.node("SeparateXYZ", made.map("maps/packed", "png")).outputs
    made.scatter(wrinkled(made.map("maps/color", "png"), "color"))
    made.set(["Normal"], made.normal(wrinkled(made.basic_normals(), "normal"), down))
    made.set(["Roughness"], packed[1])
    made.set(SPECULAR, packed[2])
    return made.material


def film_skin(head: Head, subdivisions: int) -> Any:
    made, down = Material(head, "skin"), head.manifest["normal_y"] == "-Y"
    shares: dict[str, Any] = {}
    for shape in head.manifest.get("shapes", []):
        if "maps" in shape:
            attribute = head.shares.get(shape["name"])
            where = made.node("Attribute", attribute_name=attribute).outputs["Fac"] if attribute else 1
            shares[shape["maps"]] = made.node("Math", made.weight(shape["name"]), where, shares.get(shape["maps"], 0),
                                              operation="MULTIPLY_ADD").outputs[0]

    def posed(name: str) -> Any:
        is_normal = name.startswith("normal")
        value = made.map(f"film/{name}", "png" if is_normal else "exr")
        for folder, share in shares.items():
            change = made.map(f"film/expressions/{folder}/{name}", "exr")
            value = made.sum(made.sum(change, 0.5, 0) if is_normal else change, share, value)
        return value

    made.scatter(posed("albedo"))
    made.set(["Roughness"], made.map("film/roughness", "exr"))
    made.set(SPECULAR, made.sum(posed("specular"), 1 / MOST_SPECULAR, 0))
    if not subdivisions:
        made.set(["Normal"], made.normal(posed("normal_specular"), down))
        return made.material
    smooth = head.level["subdivides"]
    modifier = head.face.modifiers.new("subdivision", "SUBSURF")
    modifier.subdivision_type, modifier.uv_smooth = "CATMULL_CLARK" if smooth else "SIMPLE", "NONE"
    modifier.levels, modifier.render_levels, modifier.use_custom_normals = 0, subdivisions, not smooth
    height_mm = posed("displacement_subdivided" if smooth else "displacement")
    made.feed(made.output.inputs["Displacement"], made.node("Displacement", height_mm, 0, METRES_PER_MM).outputs[0])
    settings = made.material if hasattr(made.material, "displacement_method") else made.material.cycles
    settings.displacement_method = "BOTH"
    # The geometry's normal now has all of the displacement's detail. What a normal map starts from depends on
    # Blender's version, so only its tilt is added: the part of the measured normal that the displacement lacks.
    tilt = made.sum(made.normal((0.5, 0.5, 1, 1)), -1, made.normal(posed("normal_displaced"), down))
    facing = made.sum(tilt, 1, made.node("NewGeometry").outputs["Normal"])
    made.set(["Normal"], made.node("VectorMath", facing, operation="NORMALIZE").outputs[0])
    return made.material


def hide_clear_parts(head: Head) -> None:
    """Cycles lets scattered light leave by any face of the object, so unseen lashes would make the lids glow."""
    parts, faces = head.manifest.get("parts", []), head.face.data.polygons
    if not any(part.get("clear") for part in parts):
        return
    group = head.face.vertex_groups.new(name="drawn")
    group.add([v for face in faces if not parts[face.material_index].get("clear") for v in face.vertices], 1, "REPLACE")
    mask = head.face.modifiers.new("drawn", "MASK")
    mask.vertex_group, mask.show_viewport = group.name, False


def save_fbx(head: Head, path: Path) -> None:
    for thing in bpy.context.view_layer.objects:
        thing.select_set(thing in (head.face, head.skeleton))
    bpy.ops.export_scene.fbx(
        filepath=str(path.absolute()), use_selection=True, use_mesh_modifiers=False, use_tspace=True,
        add_leaf_bones=False, path_mode="RELATIVE", bake_anim="animation" in head.manifest,
        bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0)


def build(folder: Path, level: int = 0, subdivisions: int = 2, fbx: Optional[Path] = None) -> Head:
    head = Head(folder, level)
    simple = simple_skin(head)
    for part in head.manifest.get("parts", [{"skin": True}]):
        head.face.data.materials.append(simple if part["skin"] else part_material(head, part))
    if fbx:
        save_fbx(head, fbx)
    hide_clear_parts(head)
    simple.name = "simple"
    simple.user_remap(film_skin(head, subdivisions) if head.manifest["for"] == "film" else game_skin(head))
    bpy.data.materials.remove(simple)
    return head


def new_file(text: str) -> Path:
    if Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} is there already; move it or choose another name")
    return Path(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender -b -P blender.py --", description="Builds this export in Blender.")
    parser.add_argument("--level", type=int, default=0, help="of detail (default: 0, the finest)")
    parser.add_argument("--subdivide", type=int, default=2, choices=range(7),
                        help="times before displacing, for film; 0 uses normal maps alone (default: 2)")
    parser.add_argument("--save", type=new_file, metavar="FILE.blend")
    parser.add_argument("--fbx", type=new_file, metavar="FILE.fbx")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else [])
    if not bpy.data.filepath and not bpy.data.is_dirty and "Cube" in bpy.data.objects:
        bpy.data.objects.remove(bpy.data.objects["Cube"])  # the untouched start-up scene's, which would hide the head
    bpy.context.scene.render.engine = "CYCLES"  # Eevee has too few textures for the expressions' maps
    # In Blender's text editor, __file__ is not the script's path.
    text = getattr(bpy.context.space_data, "text", None)
    script = Path(bpy.path.abspath(text.filepath) if text else __file__)
    build(script.absolute().parent, options.level, options.subdivide, options.fbx)
    if options.save:
        bpy.ops.wm.save_as_mainfile(filepath=str(options.save.absolute()))


if __name__ == "__main__":
    main()
