"""Films an exported actor with Cycles, for test_replace.c.

usage: blender -b --factory-startup -P cycles_plate.py -- ACTOR.glb PROBE.exr FOCAL_MM FRAMES PLATE/####

The camera stands at the stage's origin and looks along its -Z. The plate counts from 1.
"""

import math
import sys

import bpy
import numpy as np

setattr(np, "bool", bool)  # Blender 3.4's importers use this name, which Debian's numpy no longer has


def main(model: str, probe: str, focal_mm: str, frames: str, plate: str) -> None:
    scene = bpy.context.scene
    for name in ("Cube", "Light"):
        bpy.data.objects.remove(bpy.data.objects[name])
    scene.render.fps = 24
    bpy.ops.import_scene.gltf(filepath=model)
    for action in bpy.data.actions:
        for curve in action.fcurves:
            for key in curve.keyframe_points:
                key.co.x += 1  # glTF's time 0 is Blender's frame 0
            curve.update()
    scene.camera.location, scene.camera.rotation_euler = (0, 0, 0), (math.pi / 2, 0, 0)
    scene.camera.data.lens = float(focal_mm)
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.load(probe)
    tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    render = scene.render
    render.engine, render.use_motion_blur, render.filepath = "CYCLES", True, plate
    render.resolution_x, render.resolution_y = 480, 320
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 16, False, 2
    scene.view_settings.view_transform = "Filmic"  # a tone curve that the tracker is not told of
    scene.frame_start, scene.frame_end = 1, int(frames)
    bpy.ops.render.render(animation=True)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
