#include "acquire/protocol/packet.h"
#include "acquire/protocol/script.h"
#include "calib/cameras/colmap.h"
#include "calib/cameras/opencv.h"
#include "calib/color/values.h"
#include "core/formats/animation.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/image/exr_rows.h"
#include "core/image/layer.h"
#include "core/image/photo.h"
#include "core/image/stamp.h"
#include "render/stereo/head.h"
#include "tests/fuzz/readers.h"
#include "tests/support/puppet.h"

#include <stdlib.h>
#include <string.h>

lk_status fuzz_animation(const char *path, lk_error *err) {
    static lk_actor puppet;
    if (!puppet.shape_count) puppet_make(&puppet);
    lk_animation animation;
    lk_actor_pose pose;
    const lk_status status = lk_animation_read(&animation, path, &puppet, 25, err);
    lk_animation_at(&pose, &animation, 0.01);
    assert_between(pose.weights[0], -10, 10);
    lk_animation_free(&animation);
    return status;
}

lk_status fuzz_chart(const char *path, lk_error *err) {
    lk_chart_values values;
    return lk_chart_values_read(&values, path, err);
}

static void assert_sound(const lk_mesh *mesh) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        assert_true(isfinite(mesh->positions_mm[v].x) && isfinite(mesh->positions_mm[v].y) &&
                    isfinite(mesh->positions_mm[v].z));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++) assert_true(mesh->triangles[t].corner[k] < mesh->vertex_count);
}

lk_status fuzz_ply(const char *path, lk_error *err) {
    lk_mesh mesh;
    const lk_status status = lk_ply_read(&mesh, path, err);
    assert_sound(&mesh);
    lk_mesh_free(&mesh);
    return status;
}

lk_status fuzz_obj(const char *path, lk_error *err) {
    lk_obj obj;
    lk_polygons polygons;
    lk_status status = lk_obj_read_polygons(&obj, &polygons, path, err);
    assert_sound(&obj.mesh), assert_sound(&polygons.mesh);
    if (!status) status = lk_obj_read_materials(&obj, path, err);
    lk_polygons_free(&polygons);
    lk_obj_free(&obj);
    return status;
}

lk_status fuzz_mtl(const char *path, lk_error *err) {
    (void)path;
    return fuzz_obj(scratch_path("mesh.obj").text, err);
}

lk_status fuzz_bvh(const char *path, lk_error *err) {
    const lk_head_options options = lk_head_defaults();
    lk_keys track;
    const lk_status status = lk_head_track_read(&track, path, &options, err);
    if (!status) assert_true(isfinite(lk_head_track_at(&track, 0.3).translation_mm.x));
    lk_keys_free(&track);
    return status;
}

// `path` is one of the model's two files.
lk_status fuzz_colmap(const char *path, lk_error *err) {
    lk_exchange cameras = {0};
    return lk_colmap_read(&cameras, path, err);
}

lk_status fuzz_opencv(const char *path, lk_error *err) {
    lk_exchange cameras = {0};
    return lk_opencv_read(&cameras, &path, 1, (int[2]){0}, err);
}

lk_status fuzz_exif(const char *path, lk_error *err) {
    lk_stamp stamp;
    const lk_status status = lk_stamp_read(&stamp, path, err);
    assert_true(isfinite(stamp.time_s + stamp.iso + stamp.shutter_s + stamp.f_number));
    return status;
}

lk_status fuzz_photo(const char *path, lk_error *err) {
    static lk_tile tile;
    lk_photo photo;
    const lk_status status = lk_photo_read(&photo, path, NULL, err);
    if (status) return status;
    lk_photo_linearize(&tile, &photo,
                       lk_tile_rect(photo.width - 1, photo.height - 1, photo.width, photo.height));
    assert_true(isfinite(tile.rgb[0][0][0]));
    lk_photo_free(&photo);
    return LK_OK;
}

// As a map, and then as footage.
lk_status fuzz_exr(const char *path, lk_error *err) {
    lk_exr_rows *rows;
    lk_image shape, picture = {0};
    lk_layer_facts facts;
    const float *row[3];
    if (!lk_exr_rows_open(&rows, &shape, path, err))
        (void)!lk_exr_rows_read(row, rows, shape.height - 1, err);
    lk_exr_rows_free(rows);
    lk_status status = lk_layer_describe(&facts, path, NULL, err);
    if (!status) status = lk_image_create(&picture, facts.width, facts.height, 4, err);
    if (!status) status = lk_layer_read(&picture, path, NULL, facts.stereo, &lk_one_thread, err);
    lk_image_free(&picture);
    return status;
}

// The bytes are heard as noise on the line, then sent through it in packets, and then checked as a script.
lk_status fuzz_wire(const char *path, lk_error *err) {
    static lk_script script;
    size_t size;
    uint8_t *bytes = (uint8_t *)read_bytes(path, &size), wire[LK_PACKET_MAX_WIRE_BYTES];
    if (size > LK_SCRIPT_BYTES) size = LK_SCRIPT_BYTES;
    lk_packet_receiver receiver = {0};
    for (size_t i = 0; i < size; i++)
        assert_true(lk_packet_receive(&receiver, bytes[i]) <= LK_PACKET_MAX_BYTES);
    for (size_t at = 0, count; at < size; at += count) {
        count = size - at < LK_PACKET_MAX_BYTES ? size - at : LK_PACKET_MAX_BYTES;
        const size_t wire_size = lk_packet_encode(wire, bytes + at, count);
        size_t heard = 0;
        for (size_t i = 0; i < wire_size; i++) heard = lk_packet_receive(&receiver, wire[i]);
        assert_int_equal(heard, count);
        memcpy(script.bytes + at, receiver.bytes, count);
    }
    assert_true(!memcmp(script.bytes, bytes, size));
    free(bytes);
    return lk_script_is_sound(&script, (uint16_t)size) ? LK_OK
                                                       : lk_fail(err, LK_BAD_INPUT, "%s: unsound", path);
}
