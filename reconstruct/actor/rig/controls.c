#include "reconstruct/actor/rig/controls.h"

#include "core/arkit.h"
#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"
#include "reconstruct/actor/rig/mirror.h"
#include "reconstruct/actor/rig/shapes.h"

#include <stdio.h>
#include <string.h>

const char *const lk_side_names[] = {"Left", "Right"};
static const char side_letters[] = "LR";

enum { WHOLE = -1 };

typedef struct {
    const lk_anatomy *anatomy;
    lk_actor *actor;
    float *mask;
    lk_mirror mirror; // made when it is first needed
} cutter;

static int scanned(const lk_actor *actor, int shape) { return shape < actor->expression_count ? shape : -1; }

static int scanned_half(const lk_actor *actor, const char *name, int side) {
    return scanned(actor, lk_shape_find(actor, "%s_%c", name, side_letters[side]));
}

static int find_control(const lk_actor *actor, const char *name, int side) {
    return lk_shape_find(actor, "%s%s", name, side == WHOLE ? "" : lk_side_names[side]);
}

static lk_status add_control(int *out, lk_actor *actor, const char *name, int side, lk_error *err) {
    return lk_shape_add(out, actor, err, "%s%s", name, side == WHOLE ? "" : lk_side_names[side]);
}

static lk_status cut(const cutter *c, int to, int from, unsigned zones, lk_error *err) {
    lk_zones_mask(c->mask, c->anatomy, zones);
    c->actor->shapes[from].redundant = true;
    return lk_shape_mix_one(c->actor, to, from, 1, c->mask, err);
}

static lk_status take_away(const cutter *c, int to, const char *name, unsigned zones, lk_error *err) {
    lk_zones_mask(c->mask, c->anatomy, zones);
    lk_status status = LK_OK;
    for (int side = WHOLE; side < 2 && !status; side++) {
        const int less = find_control(c->actor, name, side);
        const bool has_halves = find_control(c->actor, name, 0) >= 0;
        if (less >= 0 && less != to && has_halves == (side != WHOLE))
            status = lk_shape_mix_one(c->actor, to, less, -1, c->mask, err);
    }
    return status;
}

// From a scan under the control's own name if there is one, and else from the table's sources.
static lk_status cut_control(const cutter *c, const lk_table_control *row, int side, lk_error *err) {
    lk_actor *actor = c->actor;
    if (find_control(actor, row->name, side) >= 0) return LK_OK;
    const unsigned half = side == WHOLE ? 0 : 1U << (LK_ZONE_LEFT + side);
    const int own = side == WHOLE ? -1 : scanned_half(actor, row->name, side);
    int from = own >= 0 ? own : scanned(actor, find_control(actor, row->name, WHOLE)), to;
    unsigned zones = own >= 0 ? 0 : half;
    const bool by_name = from >= 0;
    for (int i = 0; i < row->source_count && from < 0; i++)
        from = scanned(actor, lk_actor_find_shape(actor, row->sources[i].expression)),
        zones = half | row->sources[i].zones;
    if (from < 0) return LK_OK;
    lk_status status;
    LK_TRY(add_control(&to, actor, row->name, side, err));
    LK_TRY(cut(c, to, from, zones, err));
    if (row->less && !by_name) LK_TRY(take_away(c, to, row->less, half, err));
done:
    return status;
}

static lk_status add_mirrored(cutter *c, int to, int from, lk_error *err) {
    const lk_status status = c->mirror.vertices ? LK_OK : lk_mirror_create(&c->mirror, c->anatomy, err);
    if (!status)
        lk_mirror_add(c->actor->shapes[to].offsets_mm, &c->mirror, c->anatomy,
                      c->actor->shapes[from].offsets_mm);
    return status;
}

// ICT has in halves some shapes that ARKit has whole. The halves that were scanned stay free to differ.
static lk_status join_halves(cutter *c, const char *name, lk_error *err) {
    const int halves[2] = {scanned_half(c->actor, name, 0), scanned_half(c->actor, name, 1)};
    if (find_control(c->actor, name, WHOLE) >= 0 || (halves[0] < 0 && halves[1] < 0)) return LK_OK;
    int to;
    lk_status status;
    LK_TRY(add_control(&to, c->actor, name, WHOLE, err));
    for (int side = 0; side < 2; side++)
        LK_TRY(halves[side] < 0 ? add_mirrored(c, to, halves[!side], err)
                                : lk_shape_mix_one(c->actor, to, halves[side], 1, NULL, err));
    c->actor->shapes[to].redundant = halves[0] >= 0 && halves[1] >= 0;
done:
    return status;
}

static lk_status mirror_control(cutter *c, const lk_table_control *row, int side, lk_error *err) {
    const int from = side != WHOLE ? find_control(c->actor, row->name, !side)
                     : row->mirror ? lk_actor_find_shape(c->actor, row->mirror)
                                   : -1;
    // The lids must meet exactly, which one eye's movement does not make the other's do.
    const bool lids = !strcasecmp(row->name, "eyeBlink") || !strcasecmp(row->name, "eyeOpen");
    if (from < 0 || lids || find_control(c->actor, row->name, side) >= 0) return LK_OK;
    int to;
    const lk_status status = add_control(&to, c->actor, row->name, side, err);
    return status ? status : add_mirrored(c, to, from, err);
}

lk_status lk_controls_cut(const lk_anatomy *anatomy, const lk_rig_table *table, lk_error *err) {
    cutter c = {.anatomy = anatomy, .actor = anatomy->actor};
    const lk_table_control *end = table->controls + table->control_count;
    lk_status status;
    LK_TRY(LK_ALLOCATE(c.mask, lk_anatomy_count(anatomy), err));
    for (const lk_table_control *row = table->controls; row < end; row++) {
        if (!row->halves) LK_TRY(join_halves(&c, row->name, err));
        for (int side = row->halves ? 0 : WHOLE; side < (row->halves ? 2 : 0); side++)
            LK_TRY(cut_control(&c, row, side, err));
    }
    for (const lk_table_control *row = table->controls; row < end; row++)
        for (int side = row->halves ? 0 : WHOLE; side < (row->halves ? 2 : 0); side++)
            LK_TRY(mirror_control(&c, row, side, err));
done:
    free(c.mask);
    lk_mirror_free(&c.mirror);
    return status;
}

static bool wants_halves(const lk_actor *actor, const lk_blendshape *shape) {
    const size_t length = strlen(shape->name);
    for (const char *const *name = lk_arkit_names; *name; name++)
        if (!strcasecmp(*name, shape->name)) return false;
    return !shape->redundant && lk_name_without_side(shape->name) == length &&
           length + 2 < LK_ACTOR_NAME_BYTES && scanned_half(actor, shape->name, 0) < 0 &&
           scanned_half(actor, shape->name, 1) < 0;
}

lk_status lk_controls_halve_rest(const lk_anatomy *anatomy, lk_error *err) {
    cutter c = {.anatomy = anatomy, .actor = anatomy->actor};
    lk_status status;
    LK_TRY(LK_ALLOCATE(c.mask, lk_anatomy_count(anatomy), err));
    for (int e = 0; e < c.actor->expression_count; e++) {
        if (!wants_halves(c.actor, &c.actor->shapes[e])) continue;
        for (int side = 0, to; side < 2; side++) {
            LK_TRY(lk_shape_add(&to, c.actor, err, "%s_%c", c.actor->shapes[e].name, side_letters[side]));
            LK_TRY(cut(&c, to, e, 1U << (LK_ZONE_LEFT + side), err));
        }
    }
done:
    free(c.mask);
    return status;
}

static void name_unit(const lk_actor *actor, int shape, const char *unit, const char *side) {
    if (shape >= 0 && !actor->shapes[shape].action_unit[0] && lk_shape_find(actor, "%s%s", unit, side) < 0)
        (void)snprintf(actor->shapes[shape].action_unit, LK_ACTOR_NAME_BYTES, "%s%s", unit, side);
}

lk_status lk_controls_name_units(lk_actor *actor, const lk_rig_table *table, lk_error *err) {
    lk_status status = LK_OK;
    for (const lk_table_unit *unit = table->units; unit < table->units + table->unit_count; unit++) {
        if (unit->shape) name_unit(actor, lk_actor_find_shape(actor, unit->shape), unit->name, "");
        if (!unit->halves) continue;
        const int halves[2] = {find_control(actor, unit->halves, 0), find_control(actor, unit->halves, 1)};
        name_unit(actor, halves[0], unit->name, "L"), name_unit(actor, halves[1], unit->name, "R");
        if (halves[0] < 0 || halves[1] < 0 || lk_actor_find_shape(actor, unit->name) >= 0) continue;
        const lk_blend both = lk_blend_of(actor, halves, 2, 1);
        int whole;
        LK_TRY(lk_shape_add(&whole, actor, err, "%s", unit->name));
        LK_TRY(lk_shape_mix(actor, whole, &both, 1, NULL, err));
        actor->shapes[whole].redundant = true;
    }
done:
    return status;
}
