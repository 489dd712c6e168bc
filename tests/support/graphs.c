#include "tests/support/graphs.h"

#include "render/footage/delivery.h"
#include "tests/support/documents.h"
#include "tests/support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

lk_image flat_picture(int width, int height, lk_vec3 color, float alpha) {
    lk_image picture;
    lk_error err;
    assert_ok(lk_image_create(&picture, width, height, 4, &err), &err);
    for (size_t i = 0; i < lk_image_area(&picture); i++)
        lk_image_set3(&picture, i, color), lk_image_plane(&picture, 3)[i] = alpha;
    return picture;
}

lk_image random_picture(int width, int height, uint64_t seed) {
    test_random random = {seed};
    const lk_image picture = flat_picture(width, height, (lk_vec3){0}, 0);
    for (size_t i = 0; i < lk_image_area(&picture); i++) {
        const float alpha = lk_clamp(random_between(&random, -0.2f, 1.2f), 0, 1);
        for (int c = 0; c < 4; c++)
            lk_image_plane(&picture, c)[i] = alpha * (c < 3 ? random_between(&random, 0, 1) : 1);
    }
    return picture;
}

void save_picture(const char *name, int frame, lk_image picture) {
    lk_delivery_options options = lk_delivery_defaults(picture.width, picture.height);
    options.bits = strstr(name, ".exr") ? 32 : 0, options.compression = LK_EXR_PLAIN;
    lk_delivery *delivery;
    lk_error err;
    assert_ok(lk_delivery_open(&delivery, scratch_path("%s", name).text, &options, &err), &err);
    assert_ok(lk_delivery_write(delivery, &picture, frame, &lk_one_thread, &err), &err);
    lk_delivery_close(delivery);
    lk_image_free(&picture);
}

lk_image load_picture(const char *name, int frame, int eye, const lk_footage_options *options) {
    lk_footage *footage;
    lk_footage_facts facts;
    lk_error err;
    assert_ok(lk_footage_open(&footage, &facts, scratch_path("%s", name).text, options, &err), &err);
    const lk_image picture = flat_picture(facts.width, facts.height, (lk_vec3){NAN, NAN, NAN}, NAN);
    assert_ok(lk_footage_read(&picture, footage, frame, eye, &lk_one_thread, &err), &err);
    lk_footage_close(footage);
    return picture;
}

float picture_gap(lk_image a, lk_image b) {
    assert_int_equal(a.width, b.width);
    assert_int_equal(a.height, b.height);
    float gap = 0;
    for (size_t i = 0; i < 4 * lk_image_area(&a); i++)
        gap = lk_max(gap, lk_min(fabsf(a.pixels[i] - b.pixels[i]), INFINITY));
    lk_image_free(&a), lk_image_free(&b);
    return gap;
}

void write_json(const char *name, const char *text) {
    write_edited(scratch_path("%s", name).text, text, "", "");
}

lk_status run_nodes(lk_comp_outcome *outcome, const char *nodes, const lk_comp_order *order, lk_error *err) {
    char text[16384];
    lk_comp_outcome unwanted;
    (void)snprintf(text, sizeof text, "{'format': 'likeness-graph', 'version': 1, 'nodes': {%s}}", nodes);
    write_json("graph.json", text);
    return lk_comp_run(outcome ? outcome : &unwanted, scratch_path("graph.json").text,
                       order ? order : &(lk_comp_order){0}, &lk_one_thread, err);
}

lk_image composite(int frame, const char *nodes_format, ...) {
    char nodes[8192];
    va_list arguments;
    va_start(arguments, nodes_format);
    (void)vsnprintf(nodes, sizeof nodes, nodes_format, arguments);
    va_end(arguments);
    const test_path result = scratch_path("result.exr");
    const lk_comp_order order = {
        frame,       frame, 1,    (const char *[]){"output.bits=32", "output.compression=none", NULL},
        result.text, NULL,  false};
    lk_error err;
    assert_ok(run_nodes(NULL, nodes, &order, &err), &err);
    return load_picture("result.exr", 1, 0, NULL);
}

void run_in_scratch(const char *const *arguments) {
    const test_path folder = scratch_path(".");
    const char *words[128] = {"/usr/bin/env", "-C", folder.text};
    for (int i = 0; arguments[i]; i++) words[3 + i] = arguments[i];
    assert_int_equal(process_wait(process_start(words, scratch_path("output.txt").text, NULL)).exit_status,
                     0);
}
