#include "core/geometry/rays.h"

#include "core/memory.h"

#include <embree3/rtcore.h>
#include <stdio.h>

// Rays go to Embree in streams of this many, which measured faster than single rays or packets of 16.
enum { STREAM = 128 };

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
        // Robust, so that no ray slips through a shared edge. One aimed exactly at a vertex still can.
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

static struct RTCRay make_ray(lk_vec3 origin_mm, lk_vec3 direction, float length) {
    return (struct RTCRay){.org_x = origin_mm.x,
                           .org_y = origin_mm.y,
                           .org_z = origin_mm.z,
                           .dir_x = direction.x,
                           .dir_y = direction.y,
                           .dir_z = direction.z,
                           .tfar = length,
                           .mask = UINT32_MAX};
}

void lk_ray_cast_many(lk_hit *hits, const lk_ray_scene *scene, lk_vec3 origin_mm, const lk_vec3 *directions,
                      int count) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    for (int first = 0; first < count; first += STREAM) {
        struct RTCRayHit rays[STREAM];
        int length = lk_min_int(count - first, STREAM);
        for (int i = 0; i < length; i++)
            rays[i] = (struct RTCRayHit){make_ray(origin_mm, directions[first + i], INFINITY),
                                         {.geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1M(scene->scene, &context, rays, (unsigned)length, sizeof *rays);
        for (int i = 0; i < length; i++)
            hits[first + i] = (lk_hit){rays[i].ray.tfar, rays[i].hit.u, rays[i].hit.v, rays[i].hit.primID};
    }
}

bool lk_ray_cast(lk_hit *hit, const lk_ray_scene *scene, lk_vec3 origin_mm, lk_vec3 direction) {
    lk_ray_cast_many(hit, scene, origin_mm, &direction, 1);
    return hit->distance < INFINITY;
}

void lk_ray_visibility(float *visible, const lk_ray_scene *scene, lk_vec3 origin_mm,
                       const lk_vec3 *targets_mm, int count) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    for (int next = 0; next < count;) {
        struct RTCRay rays[STREAM];
        int target[STREAM], length = 0;
        for (; next < count && length < STREAM; next++) {
            if (visible[next] == 0) continue;
            rays[length] = make_ray(origin_mm, lk_sub(targets_mm[next], origin_mm), 1);
            target[length++] = next;
        }
        if (length) rtcOccluded1M(scene->scene, &context, rays, (unsigned)length, sizeof *rays);
        for (int i = 0; i < length; i++) visible[target[i]] = rays[i].tfar < 0 ? 0 : 1;
    }
}
