#include "reconstruct/actor/build.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/json_text.h"
#include "core/geometry/uv.h"
#include "core/memory.h"
#include "core/nesting.h"
#include "core/tree.h"
#include "reconstruct/actor/bake/bake.h"
#include "reconstruct/actor/fit/fit.h"
#include "reconstruct/actor/fit/template.h"
#include "reconstruct/actor/names.h"
#include "reconstruct/actor/record.h"

#include <libgen.h>
#include <string.h>
#include <xxhash.h>

#define NEUTRAL_STEPS 3 // the neutral takes about as long as this many expressions

typedef struct {
    const lk_actor_order *order;
    const lk_job *job;
    lk_job quiet;
    lk_output output;
    char corrections[PATH_MAX];
    lk_actor actor;
    lk_baker *baker;
    lk_follower *follower;
    uint64_t neutral_inputs;
    lk_rigging_scan scans[1 + LK_MAX_EXPRESSIONS];
    json_t *earlier, *records, *left_out, *warnings;
    int kept_count;
} building;

static lk_status announce(const building *b, const char *doing, const char *name, double steps_done,
                          lk_error *err) {
    char text[LK_ACTOR_NAME_BYTES + 32];
    (void)snprintf(text, sizeof text, "%s %s", doing, name);
    return lk_job_step(b->job, text, steps_done / (NEUTRAL_STEPS + b->order->scan_count), err);
}

// Before the long work begins.
static lk_status check_inputs(const lk_actor_order *order, lk_error *err) {
    if (order->scan_count > 1 + LK_MAX_EXPRESSIONS)
        return lk_fail(err, LK_BAD_INPUT, "%d expressions are more than the %d allowed",
                       order->scan_count - 1, LK_MAX_EXPRESSIONS);
    lk_scan *scan;
    lk_status status;
    LK_TRY(LK_ALLOCATE(scan, 1, err));
    for (int i = 0; i < order->scan_count; i++) {
        LK_TRY(lk_scan_read(scan, order->scans[i], err));
        if (scan->surface != LK_SURFACE_EMBOSSED)
            LK_TRY(lk_fail(err, LK_BAD_INPUT,
                           "%s: is a %s scan; an actor needs both stereo and maps of the skin",
                           order->scans[i], lk_surface_kind_name(scan->surface)));
    }
    status = lk_rigging_check(&order->rigging, err);
done:
    free(scan);
    return status;
}

static lk_status list_tiles(lk_actor *actor, const char *template_path, lk_error *err) {
    const lk_polygons *polygons = &actor->head.polygons;
    bool used[LK_MAX_UV_TILES] = {0};
    for (size_t t = 0; t < polygons->mesh.triangle_count; t++) {
        if (!actor->head.parts[polygons->face_parts[polygons->triangle_faces[t]]].baked) continue;
        const int tile = lk_uv_triangle_tile(polygons, t) - LK_FIRST_UV_TILE;
        if (tile < 0 || tile >= LK_MAX_UV_TILES)
            return lk_fail(err, LK_BAD_INPUT, "%s: face %u has UVs outside the tiles 1001 to 1100",
                           template_path, polygons->triangle_faces[t] + 1);
        used[tile] = true;
    }
    for (int tile = 0; tile < LK_MAX_UV_TILES; tile++)
        if (used[tile]) actor->tiles[actor->tile_count++] = LK_FIRST_UV_TILE + tile;
    return LK_OK;
}

static lk_status start_actor(building *b, lk_template *built_in, lk_error *err) {
    const lk_actor_order *order = b->order;
    lk_actor *actor = &b->actor;
    lk_template own;
    lk_status status;
    if (order->template_path)
        LK_TRY(lk_template_read(&own, order->template_path, order->template_landmarks, built_in, &b->quiet,
                                err));
    LK_TRY(lk_actor_create(actor, order->template_path ? &own : built_in, err));
    memcpy(actor->folder, b->output.staging, sizeof actor->folder);
    actor->map_size = order->map_size;
    LK_TRY(list_tiles(actor, order->template_path, err));
    b->scans[0] = (lk_rigging_scan){order->scans[0], lk_pose_identity};
    for (int i = 1; i < order->scan_count; i++) {
        char name[LK_ACTOR_NAME_BYTES];
        lk_blendshape *shape;
        LK_TRY(lk_expression_name(name, order->names ? order->names[i] : NULL, order->scans[i], err));
        const int namesake = lk_actor_find_shape(actor, name);
        if (namesake >= 0)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s and %s would give two shapes one name; give one as NAME=SCAN",
                           order->scans[namesake + 1], order->scans[i]);
        LK_TRY(lk_actor_add_shape(&shape, actor, name, err));
        shape->expression = actor->expression_count++;
        b->scans[i].path = order->scans[i];
    }
done:
    return status;
}

static lk_status fit_neutral(building *b, lk_actor_source *neutral, lk_error *err) {
    char inside[PATH_MAX], path[PATH_MAX];
    lk_actor *actor = &b->actor;
    lk_pins pins = {0};
    lk_error absent;
    lk_status status;
    LK_TRY(lk_path_join(inside, b->corrections, ".", err));
    if (!lk_path_resolve(path, inside, LK_ACTOR_NEUTRAL ".json", &absent))
        LK_TRY(
            lk_pins_read(&pins, path, &actor->head, actor->template_vertex_count, neutral, &b->quiet, err));
    status = lk_actor_fit(actor, neutral, pins.count ? &pins : NULL, &b->quiet, err);
done:
    return status;
}

static void stamp_neutral(building *b, const lk_actor_source *neutral) {
    const lk_polygons *polygons = &b->actor.head.polygons;
    uint64_t *hash = &b->neutral_inputs;
    *hash = XXH3_64bits_withSeed(b->order->version, strlen(b->order->version), (uint64_t)b->order->map_size);
    *hash = XXH3_64bits_withSeed(polygons->mesh.positions_mm, polygons->mesh.vertex_count * sizeof(lk_vec3),
                                 *hash);
    *hash = XXH3_64bits_withSeed(polygons->uvs, polygons->uv_count * sizeof(lk_vec2), *hash);
    *hash = XXH3_64bits_withSeed(polygons->corners,
                                 lk_polygons_corner_count(polygons) * sizeof(lk_face_corner), *hash);
    lk_tree_stamp(hash, neutral->folder);
}

static lk_status make_neutral(building *b, lk_error *err) {
    lk_actor *actor = &b->actor;
    lk_actor_source neutral = {0};
    lk_fit_error error;
    char picture[PATH_MAX];
    lk_status status;
    LK_TRY(announce(b, "Fitting", "the template", 0, err));
    LK_TRY(lk_actor_source_open(&neutral, b->order->scans[0], &b->quiet, err));
    LK_TRY(fit_neutral(b, &neutral, err));
    stamp_neutral(b, &neutral);
    LK_TRY(lk_output_path(picture, &b->output, err, LK_ACTOR_NEUTRAL ".png"));
    LK_TRY(lk_fit_picture(&error, picture, LK_ACTOR_NEUTRAL, actor, actor->head.polygons.mesh.positions_mm,
                          &lk_pose_identity, &neutral, &b->quiet, err));
    b->records = lk_json_append(json_array(), lk_fit_record(LK_ACTOR_NEUTRAL, &error, NULL, 0));
    LK_TRY(announce(b, "Baking", "the neutral's maps", 1, err));
    LK_TRY(lk_baker_create(&b->baker, actor, &neutral, &b->quiet, err));
    if (actor->expression_count) status = lk_follower_create(&b->follower, actor, &neutral, &b->quiet, err);
done:
    lk_actor_source_free(&neutral);
    return status;
}

static lk_status scan_expression(json_t **record, building *b, int expression, uint64_t inputs,
                                 lk_error *err) {
    const lk_actor *actor = &b->actor;
    const lk_blendshape *shape = &actor->shapes[expression];
    const lk_follow_options options = {.corrections =
                                           strcasecmp(shape->name, LK_ACTOR_NEUTRAL) ? b->corrections : NULL,
                                       .name = shape->name};
    lk_actor_source source = {0};
    lk_followed followed = {0};
    lk_fit_error error;
    char picture[PATH_MAX];
    lk_status status;
    LK_TRY(announce(b, "Following", shape->name, NEUTRAL_STEPS + expression, err));
    LK_TRY(lk_actor_source_open(&source, b->scans[1 + expression].path, &b->quiet, err));
    LK_TRY(lk_follow(&followed, b->follower, &source, &options, &b->quiet, err));
    LK_TRY(lk_bake_expression(b->baker, expression, &followed, &source, &b->quiet, err));
    const lk_pose scan_from_neutral = lk_pose_inverse(followed.neutral_from_scan);
    LK_TRY(lk_output_path(picture, &b->output, err, "shapes/%s.png", shape->name));
    LK_TRY(lk_fit_picture(&error, picture, shape->name, actor, followed.positions_mm, &scan_from_neutral,
                          &source, &b->quiet, err));
    for (size_t v = 0; v < actor->template_vertex_count; v++)
        shape->offsets_mm[v] = lk_sub(followed.positions_mm[v], actor->head.polygons.mesh.positions_mm[v]);
    b->scans[1 + expression].neutral_from_scan = followed.neutral_from_scan;
    *record = lk_fit_record(shape->name, &error, &followed, inputs);
done:
    lk_followed_free(&followed);
    lk_actor_source_free(&source);
    return status;
}

static lk_status make_expression(building *b, int expression, lk_error *err) {
    char manifest[PATH_MAX];
    uint64_t inputs = b->neutral_inputs;
    json_t *record;
    lk_status status;
    LK_TRY(lk_path_manifest(manifest, b->scans[1 + expression].path, LK_SCAN_MANIFEST, err));
    lk_tree_stamp(&inputs, dirname(manifest));
    lk_corrections_stamp(&inputs, b->corrections, b->actor.shapes[expression].name);
    LK_TRY(lk_fit_record_reuse(&record, &b->scans[1 + expression].neutral_from_scan, &b->actor, expression,
                               b->earlier, inputs, &b->output, err));
    if (record)
        b->kept_count++;
    else
        LK_TRY(scan_expression(&record, b, expression, inputs, err));
    b->records = lk_json_append(b->records, record);
done:
    return status;
}

static void leave_out(building *b, int expression, const char *cause) {
    lk_actor *actor = &b->actor;
    (void)json_object_set_new(b->left_out, actor->shapes[expression].name, lk_json_from_text(cause));
    free(actor->shapes[expression].offsets_mm);
    actor->shape_count = --actor->expression_count; // the rig has added none yet
    for (int e = expression; e < actor->expression_count; e++) {
        actor->shapes[e] = actor->shapes[e + 1], actor->shapes[e].expression = e;
        b->scans[1 + e] = b->scans[2 + e];
    }
}

static lk_status make_expressions(building *b, lk_error *err) {
    for (int e = 0; e < b->actor.expression_count;) {
        const lk_status status = make_expression(b, e, err);
        if (status == LK_BAD_INPUT && b->order->leave_out_refused)
            leave_out(b, e, err->message);
        else if (status)
            return status;
        else
            e++;
    }
    return LK_OK;
}

static void release_neutral(building *b) {
    lk_baker_free(b->baker);
    lk_follower_free(b->follower);
    b->baker = NULL, b->follower = NULL;
}

static lk_status finish(json_t **report, building *b, lk_error *err) {
    json_t *rig = NULL, *notes = NULL;
    lk_status status;
    LK_TRY(announce(b, "Building", "the rig", NEUTRAL_STEPS + b->actor.expression_count, err));
    LK_TRY(lk_actor_rig(&rig, &b->actor, b->scans, &b->output, &b->order->rigging, &b->quiet, err));
    notes = json_pack("{sO sO}", "fit", b->records, "rig", rig);
    if (!notes)
        LK_TRY(
            lk_fail(err, LK_BAD_INPUT, "%s: the fit gave a number that is not finite", b->order->scans[0]));
    LK_TRY(lk_actor_write(&b->output, &b->actor, notes, err));
    (void)json_array_extend(b->warnings, json_object_get(rig, "warnings"));
    notes = lk_json_set(lk_json_set(notes, "warnings", json_incref(b->warnings)), "kept",
                        json_integer(b->kept_count));
    notes = lk_json_set(notes, "shapes", json_integer(b->actor.shape_count));
    if (b->order->leave_out_refused) notes = lk_json_set(notes, "left_out", json_incref(b->left_out));
    LK_TRY(lk_job_check(b->job, err));
    LK_TRY(lk_output_commit(&b->output, err));
    *report = json_incref(notes);
done:
    json_decref(rig);
    json_decref(notes);
    return status;
}

static lk_status spare_inputs(const building *b, lk_error *err) {
    const lk_actor_order *order = b->order;
    const char *const inputs[] = {order->template_path, order->template_landmarks, order->rigging.teeth[0],
                                  order->rigging.teeth[1]};
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < sizeof inputs / sizeof *inputs; i++)
        if (inputs[i] && !lk_path_lies_within(inputs[i], b->corrections))
            status = lk_input_spare(inputs[i], b->output.destination, err);
    return status;
}

lk_status lk_actor_build(json_t **report, const char *folder, lk_template *built_in,
                         const lk_actor_order *order, const lk_job *job, lk_error *err) {
    *report = NULL;
    building b = {.order = order,
                  .job = job,
                  .quiet = lk_job_quiet(job),
                  .left_out = json_object(),
                  .warnings = json_array()};
    lk_status status;
    LK_TRY(check_inputs(order, err));
    LK_TRY(lk_output_begin_keeping(&b.output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT,
                                   LK_ACTOR_CORRECTIONS, err));
    LK_TRY(lk_path_join(b.corrections, folder, LK_ACTOR_CORRECTIONS, err));
    LK_TRY(spare_inputs(&b, err));
    b.earlier = lk_fit_records_before(&b.output);
    LK_TRY(start_actor(&b, built_in, err));
    lk_corrections_check(b.warnings, b.corrections, &b.actor);
    LK_TRY(make_neutral(&b, err));
    LK_TRY(make_expressions(&b, err));
    release_neutral(&b);
    status = finish(report, &b, err);
done:
    release_neutral(&b);
    lk_template_free(built_in);
    lk_actor_free(&b.actor);
    lk_output_discard(&b.output);
    json_decref(b.earlier);
    json_decref(b.records);
    json_decref(b.left_out);
    json_decref(b.warnings);
    return status;
}
