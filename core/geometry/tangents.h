// core/geometry/tangents.h: MikkTSpace, the tangent space of glTF, Blender, Unreal and Unity.
#pragma once
#include "core/geometry/polygons.h"

typedef struct {
    lk_vec3 direction; // a unit vector toward greater u
    // The bitangent, toward greater v, is this times normal x tangent. That is glTF's w too, although its v
    // runs down.
    float sign;
} lk_tangent;

// The frame at each corner of each triangle. Zeroed, it is empty and safe to free.
typedef struct {
    lk_vec3 *normals;     // for each vertex, by lk_mesh_normals
    lk_tangent *tangents; // corner k of triangle t has tangents[3 * t + k]
} lk_tangent_space;

// With the polygons' vertices at `positions_mm`. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_tangent_space_create(lk_tangent_space *out, const lk_polygons *polygons,
                                                const lk_vec3 *positions_mm, lk_error *err);
void lk_tangent_space_free(lk_tangent_space *space);

// Within a triangle its vectors are neither unit nor square to each other, and must be left so.
typedef struct {
    lk_vec3 tangent, bitangent, normal;
} lk_tangent_frame;

// From a triangle's three tangents and normals. `u` and `v` are the shares of its second and third corners.
LK_INLINE lk_tangent_frame lk_tangent_frame_within(const lk_tangent t[3], lk_vec3 a, lk_vec3 b, lk_vec3 c,
                                                   float u, float v) {
    const lk_vec3 tangent = lk_within(t[0].direction, t[1].direction, t[2].direction, u, v);
    const lk_vec3 normal = lk_within(a, b, c, u, v);
    return (lk_tangent_frame){tangent, lk_scale(lk_cross(normal, tangent), t[0].sign), normal};
}

LK_INLINE lk_tangent_frame lk_tangent_frame_at(const lk_tangent_space *space, const lk_polygons *polygons,
                                               size_t triangle, float u, float v) {
    const uint32_t *corner = polygons->mesh.triangles[triangle].corner;
    const lk_vec3 *n = space->normals;
    return lk_tangent_frame_within(space->tangents + 3 * triangle, n[corner[0]], n[corner[1]], n[corner[2]],
                                   u, v);
}

// A normal map's value, from -1 to 1 with +Y, as a unit normal.
LK_INLINE lk_vec3 lk_tangent_decode(lk_tangent_frame frame, lk_vec3 value) {
    return lk_unit(lk_add_scaled(lk_add_scaled(lk_scale(frame.tangent, value.x), frame.bitangent, value.y),
                                 frame.normal, value.z));
}

// The unit value that decodes to `normal`, or zero if the frame has collapsed.
LK_INLINE lk_vec3 lk_tangent_encode(lk_tangent_frame frame, lk_vec3 normal) {
    const lk_vec3 across = lk_cross(frame.tangent, frame.bitangent);
    const lk_vec3 value = {lk_dot(normal, lk_cross(frame.bitangent, frame.normal)),
                           lk_dot(normal, lk_cross(frame.normal, frame.tangent)), lk_dot(normal, across)};
    return lk_scale(lk_unit(value), copysignf(1, lk_dot(across, frame.normal)));
}
