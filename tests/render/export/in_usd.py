"""OpenUSD's side of test_programs.c: it writes what it finds in FOLDER's exports to FOLDER/findings.json.

usage: python in_usd.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

from pxr import Usd, UsdGeom, UsdShade, UsdSkel

FRAME = 6


def open_with_materialx(folder: Path) -> Any:
    """Every wire of the layer's graph joins two ends of one type, and every picture is there."""
    stage = Usd.Stage.Open(str(folder / "materialx.usda"))
    assert not stage.GetCompositionErrors()
    skin = UsdShade.Material.Get(stage, "/Head/Looks/Skin")
    assert skin.ComputeSurfaceSource("mtlx")[0].GetIdAttr().Get() == "ND_surface"
    assert skin.ComputeSurfaceSource()[0].GetIdAttr().Get() == "UsdPreviewSurface"
    for shader in map(UsdShade.Shader, skin.GetPrim().GetChildren()):
        for port in shader.GetInputs():
            sources, broken = port.GetConnectedSources()
            assert not broken and all(source.typeName.type == port.GetTypeName().type for source in sources)
            if port.GetBaseName() == "file":
                assert (folder / port.Get().path.replace("<UDIM>", "1002")).is_file() or port.Get().resolvedPath
    return stage


def main(folder: Path) -> None:
    odd = open_with_materialx(next(folder.glob("*_usd")))
    stage = open_with_materialx(folder / "a_usda")
    found = {"odd_shape": odd.GetAttributeAtPath("/Head/Face.skel:blendShapes").Get()[-1],
             "inbetweens": len(UsdSkel.BlendShape.Get(stage, "/Head/Shapes/jawOpen").GetInbetweens())}
    stage = Usd.Stage.Open(stage.Flatten())
    assert UsdSkel.BakeSkinning(stage.Traverse())
    mesh = UsdGeom.Mesh.Get(stage, "/Head/Face")
    place, unit_mm = mesh.ComputeLocalToWorldTransform(FRAME), 1000 * UsdGeom.GetStageMetersPerUnit(stage)
    found["posed"] = [list(place.Transform(point) * unit_mm) for point in mesh.GetPointsAttr().Get(FRAME)]
    (folder / "findings.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
