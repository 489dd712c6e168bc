#include "core/geometry/rays.h"

#include "core/memory.h"

#include <embree3/rtcore.h>
#include <stdio.h>

enum { PACKET = 16 };

struct lk_ray_scene {
    RTCDevice device;
    RTCScene scene;
};

static void attach_mesh(const lk_ray_scene *scene, const lk_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh->positions_mm, 0,
                               sizeof(lk_vec3), mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles, 0,
                               sizeof(lk_triangle), mesh->triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene->scene, geometry);
    rtcReleaseGeometry(geometry);
}

lk_status lk_ray_scene_create(lk_ray_scene **out, const lk_mesh *mesh, const lk_job *job, lk_error *err) {
    lk_status status = LK_ALLOCATE(*out, 1, err);
    if (status) return status;
    lk_ray_scene *scene = *out;
    char settings[32];
    (void)snprintf(settings, sizeof settings, "threads=%d", lk_job_threads(job));
    scene->device = rtcNewDevice(settings);
    if (scene->device) scene->scene = rtcNewScene(scene->device);
    if (scene->scene) {
        // Robust: otherwise a ray through a shared edge or vertex can slip between its triangles.
        rtcSetSceneFlags(scene->scene, RTC_SCENE_FLAG_ROBUST);
        if (mesh->triangle_count) attach_mesh(scene, mesh);
        rtcCommitScene(scene->scene);
    }
    enum RTCError error = rtcGetDeviceError(scene->device);
    if (scene->scene && error == RTC_ERROR_NONE) return LK_OK;
    lk_ray_scene_free(scene);
    *out = NULL;
    return lk_fail(err, error == RTC_ERROR_OUT_OF_MEMORY ? LK_NO_MEMORY : LK_BAD_INPUT,
                   "Embree could not index a mesh of %zu triangles (error %d)", mesh->triangle_count, error);
}

void lk_ray_scene_free(lk_ray_scene *scene) {
    if (!scene) return;
    if (scene->scene) rtcReleaseScene(scene->scene);
    if (scene->device) rtcReleaseDevice(scene->device);
    free(scene);
}

bool lk_ray_cast(lk_hit *hit, const lk_ray_scene *scene, lk_vec3 origin_mm, lk_vec3 direction) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit query = {.ray = {.org_x = origin_mm.x,
                                      .org_y = origin_mm.y,
                                      .org_z = origin_mm.z,
                                      .dir_x = direction.x,
                                      .dir_y = direction.y,
                                      .dir_z = direction.z,
                                      .tfar = INFINITY,
                                      .mask = UINT32_MAX},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    rtcIntersect1(scene->scene, &context, &query);
    *hit = (lk_hit){query.ray.tfar, query.hit.u, query.hit.v, query.hit.primID};
    return query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

static void set_ray(struct RTCRay16 *rays, int lane, lk_vec3 origin_mm, lk_vec3 direction, float length) {
    rays->org_x[lane] = origin_mm.x, rays->org_y[lane] = origin_mm.y, rays->org_z[lane] = origin_mm.z;
    rays->dir_x[lane] = direction.x, rays->dir_y[lane] = direction.y, rays->dir_z[lane] = direction.z;
    rays->tfar[lane] = length;
    rays->mask[lane] = UINT32_MAX;
}

void lk_ray_visibility(float *visible, const lk_ray_scene *scene, lk_vec3 origin_mm,
                       const lk_vec3 *targets_mm, int count) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRay16 rays = {0};
    for (int next = 0; next < count;) {
        _Alignas(64) int valid[PACKET] = {0};
        int target[PACKET], lanes = 0;
        for (; next < count && lanes < PACKET; next++) {
            if (visible[next] == 0) continue;
            set_ray(&rays, lanes, origin_mm, lk_sub(targets_mm[next], origin_mm), 1);
            valid[lanes] = -1;
            target[lanes++] = next;
        }
        if (lanes) rtcOccluded16(valid, scene->scene, &context, &rays);
        for (int lane = 0; lane < lanes; lane++) visible[target[lane]] = rays.tfar[lane] < 0 ? 0 : 1;
    }
}
