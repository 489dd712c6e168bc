// Structures are hashed field by field, since their padding and their unused steps may hold anything.
#include "render/output/fingerprint.h"

#include "core/look.h"

#include <string.h>
#include <xxhash.h>

// A field that is added to one of these must be hashed below, or a resumed range would keep stale frames.
#define ALL_HASHED(type, bytes) _Static_assert(sizeof(type) == (bytes), "hash each field of " #type)
ALL_HASHED(lk_asset, 168);
ALL_HASHED(lk_object, 1752);
ALL_HASHED(lk_lamp, 1440);
ALL_HASHED(lk_render_settings, 36);
ALL_HASHED(lk_frame_options, 68);

static void add_bytes(uint64_t *hash, const void *bytes, size_t size) {
    *hash = XXH3_64bits_withSeed(bytes, bytes ? size : 0, *hash);
}

#define ADD(hash, field) add_bytes(hash, &(field), sizeof(field))

static void add_image(uint64_t *hash, const lk_image *image) {
    ADD(hash, image->width), ADD(hash, image->height);
    add_bytes(hash, image->pixels, lk_image_area(image) * (size_t)image->channels * sizeof(float));
}

static void add_probe(uint64_t *hash, const void *probe) { add_image(hash, probe); }

static void add_asset(uint64_t *hash, const void *thing) {
    const lk_asset *asset = thing;
    const lk_mesh *mesh = &asset->mesh;
    add_bytes(hash, mesh->positions_mm, mesh->vertex_count * sizeof *mesh->positions_mm);
    add_bytes(hash, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles);
    add_bytes(hash, asset->uvs, 3 * mesh->triangle_count * sizeof *asset->uvs);
    add_bytes(hash, asset->skin, mesh->vertex_count * sizeof *asset->skin);
    add_image(hash, &asset->albedo), add_image(hash, &asset->specular);
    add_image(hash, &asset->roughness), add_image(hash, &asset->displacement_mm);
    ADD(hash, asset->scatter_radius_mm);
    if (asset->look) ADD(hash, asset->look->stamp);
}

static void add_once(uint64_t *hash, lk_hash_memory *memory, const void *thing,
                     void (*add)(uint64_t *, const void *)) {
    int at = 0;
    while (at < memory->count && memory->known[at].thing != thing) at++;
    uint64_t own = 0;
    if (at < memory->count)
        own = memory->known[at].hash;
    else if (thing)
        add(&own, thing);
    if (at == memory->count && at < LK_REMEMBERED_HASHES)
        memory->known[at].thing = thing, memory->known[at].hash = own, memory->count++;
    ADD(hash, own);
}

static void add_movement(uint64_t *hash, const lk_movement *motion) {
    add_bytes(hash, motion->steps, (size_t)motion->count * sizeof *motion->steps);
    ADD(hash, motion->before), ADD(hash, motion->after);
}

static void add_object(uint64_t *hash, lk_hash_memory *memory, const lk_object *object) {
    const size_t shape_bytes = object->asset->mesh.vertex_count * sizeof(lk_vec3);
    add_once(hash, memory, object->asset, add_asset);
    ADD(hash, object->material), ADD(hash, object->flat);
    add_movement(hash, &object->motion);
    for (int i = 0; i < object->shape_count; i++) add_bytes(hash, object->shapes[i], shape_bytes);
    add_bytes(hash, object->shape_before, shape_bytes), add_bytes(hash, object->shape_after, shape_bytes);
    add_bytes(hash, object->coverage, object->asset->mesh.vertex_count * sizeof *object->coverage);
    const lk_guise *guise = object->guise;
    if (!guise) return;
    add_bytes(hash, guise->expressions, (size_t)guise->layer_count * sizeof *guise->expressions);
    add_bytes(hash, guise->shares,
              (size_t)guise->layer_count * object->asset->mesh.vertex_count * sizeof *guise->shares);
}

static void add_lamp(uint64_t *hash, lk_hash_memory *memory, const lk_lamp *lamp) {
    ADD(hash, lamp->kind), ADD(hash, lamp->color), ADD(hash, lamp->size);
    add_movement(hash, &lamp->motion);
    add_once(hash, memory, lamp->probe, add_probe);
}

static void add_eye(uint64_t *hash, const lk_eye *eye) {
    ADD(hash, eye->width), ADD(hash, eye->height);
    add_movement(hash, &eye->motion);
    // The rest is all floats.
    add_bytes(hash, (const char *)eye + offsetof(lk_eye, frustums), sizeof *eye - offsetof(lk_eye, frustums));
}

static void add_settings(uint64_t *hash, const lk_render_settings *settings) {
    ADD(hash, settings->shading), ADD(hash, settings->filter);
    ADD(hash, settings->least_samples), ADD(hash, settings->most_samples), ADD(hash, settings->noise);
    ADD(hash, settings->time_samples), ADD(hash, settings->bounces), ADD(hash, settings->seed);
    ADD(hash, settings->shadows), ADD(hash, settings->caustics), ADD(hash, settings->background);
}

static void add_options(uint64_t *hash, const lk_frame_options *options) {
    ADD(hash, options->kind), ADD(hash, options->stereo), ADD(hash, options->packing);
    ADD(hash, options->anaglyph_gamma), ADD(hash, options->passes), ADD(hash, options->disparity_axis);
    ADD(hash, options->disparity_alpha), ADD(hash, options->display), ADD(hash, options->opaque);
    ADD(hash, options->background), ADD(hash, options->bits), ADD(hash, options->quality);
}

uint64_t lk_fingerprint(lk_hash_memory *memory, const lk_world *world, const lk_eye eyes[2],
                        const lk_render_settings *settings, const lk_frame_options *options,
                        const char *version) {
    uint64_t hash = 0;
    add_bytes(&hash, version, strlen(version));
    ADD(&hash, world->object_count);
    for (int i = 0; i < world->object_count; i++) add_object(&hash, memory, &world->objects[i]);
    for (int i = 0; i < world->lamp_count; i++) add_lamp(&hash, memory, &world->lamps[i]);
    for (int side = 0; side <= options->stereo; side++) add_eye(&hash, &eyes[side]);
    add_settings(&hash, settings);
    add_options(&hash, options);
    return hash | 1;
}
