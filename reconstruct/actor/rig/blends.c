#include "reconstruct/actor/rig/blends.h"

#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"
#include "reconstruct/actor/rig/shapes.h"

#include <string.h>

// A row of the table, as far as the actor has its shapes.
typedef struct {
    int expression; // or -1 if the row is of no use
    int side_count, count;
    int drivers[2][LK_MAX_DRIVERS]; // on the left and the right, or alike
    float weight;
} blend;

// How far the control is on in the expression. With `jaw_only` the lips are left out of it.
static float measure_weight(const lk_anatomy *a, const blend *b, bool jaw_only) {
    const lk_blendshape *shapes = a->actor->shapes;
    double along = 0, whole = 1e-6;
    for (size_t v = 0; v < a->links.vertex_count; v++) {
        if (a->actor->head.regions[v] != LK_REGION_SKIN ||
            (jaw_only && a->from_lip_mm[LK_LOWER][v] < 35 * a->size))
            continue;
        lk_vec3 full = {0};
        for (int side = 0; side < b->side_count; side++)
            full = lk_add(full, shapes[b->drivers[side][0]].offsets_mm[v]);
        along += lk_dot(full, shapes[b->expression].offsets_mm[v]), whole += lk_dot(full, full);
    }
    return roundf(100 * (float)(along / whole)) / 100;
}

static blend resolve(const lk_anatomy *a, const lk_table_blend *row, bool between) {
    const lk_actor *actor = a->actor;
    blend b = {
        .expression = lk_actor_find_shape(actor, row->expression), .side_count = 1, .weight = row->weight};
    bool usable = b.expression >= 0 && b.expression < actor->expression_count;
    for (int d = 0; d < row->driver_count; d++) {
        int left = lk_shape_find(actor, "%sLeft", row->drivers[d]),
            right = lk_shape_find(actor, "%sRight", row->drivers[d]);
        if (left < 0 || right < 0) left = right = lk_actor_find_shape(actor, row->drivers[d]);
        if (left < 0) continue;
        b.drivers[0][b.count] = left, b.drivers[1][b.count++] = right;
        if (left != right) b.side_count = 2;
    }
    // An expression that had to stand in for its first control is that control already.
    usable = usable && b.count >= lk_min_int(row->driver_count, 2) &&
             actor->shapes[b.drivers[0][0]].expression != b.expression;
    if (row->control) usable = usable && lk_actor_find_shape(actor, row->control) < 0;
    if (usable && b.weight == 0)
        b.weight = between        ? measure_weight(a, &b, false)
                   : row->control ? lk_clamp(measure_weight(a, &b, true), 0.3f, 1)
                                  : 1;
    if (!usable || (between && !(b.weight >= 0.05f && b.weight <= 0.95f))) b.expression = -1;
    return b;
}

void lk_blends_claim(const lk_anatomy *anatomy, const lk_rig_table *table) {
    for (int i = 0; i < table->between_count + table->corrective_count; i++) {
        const bool between = i < table->between_count;
        const blend b = resolve(
            anatomy, between ? &table->betweens[i] : &table->correctives[i - table->between_count], between);
        if (b.expression >= 0) anatomy->actor->shapes[b.expression].redundant = true;
    }
}

// Makes each side's shape what the controls lack of the scan there, for it to come on at `weight`.
static lk_status make_up(const lk_anatomy *a, const blend *b, const int *shapes, int count, float weight,
                         lk_error *err) {
    int controls[2 * LK_MAX_DRIVERS];
    for (int i = 0; i < 2 * b->count; i++) controls[i] = b->drivers[i % 2][i / 2];
    lk_blend given = lk_blend_of(a->actor, controls, 2 * b->count, b->weight);
    float *mask = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(mask, lk_anatomy_count(a), err));
    for (int side = 0; side < count; side++) given.of[shapes[side]] = 0;
    for (int side = 0; side < count; side++) {
        lk_zones_mask(mask, a, count == 2 ? 1U << (LK_ZONE_LEFT + side) : 0);
        memset(a->actor->shapes[shapes[side]].offsets_mm, 0, lk_anatomy_count(a) * sizeof(lk_vec3));
        LK_TRY(lk_shape_mix_one(a->actor, shapes[side], b->expression, 1 / weight, mask, err));
        LK_TRY(lk_shape_mix(a->actor, shapes[side], &given, -1 / weight, mask, err));
    }
done:
    free(mask);
    return status;
}

lk_status lk_blends_add_betweens(const lk_anatomy *anatomy, const lk_rig_table *table, lk_error *err) {
    blend all[LK_TABLE_MAX_ROWS];
    for (int i = 0; i < table->between_count; i++) all[i] = resolve(anatomy, &table->betweens[i], true);
    lk_status status = LK_OK;
    for (int i = 0; i < table->between_count; i++) {
        blend *b = &all[i];
        float span[3] = {0, b->weight, 1};
        for (int j = 0; j < table->between_count; j++) {
            if (j == i || all[j].expression < 0 || all[j].drivers[0][0] != b->drivers[0][0]) continue;
            if (fabsf(all[j].weight - b->weight) < 0.005f) b->expression = -1; // the later row has it
            if (all[j].weight < b->weight) span[0] = lk_max(span[0], all[j].weight);
            if (all[j].weight > b->weight) span[2] = lk_min(span[2], all[j].weight);
        }
        if (b->expression < 0) continue;
        int shapes[2] = {0};
        for (int side = 0; side < b->side_count; side++)
            LK_TRY(lk_shape_between(&shapes[side], anatomy->actor, b->drivers[side][0], span, err));
        LK_TRY(make_up(anatomy, b, shapes, b->side_count, 1, err));
    }
done:
    return status;
}

lk_status lk_blends_add_correctives(const lk_anatomy *anatomy, const lk_rig_table *table, lk_error *err) {
    lk_status status = LK_OK;
    for (const lk_table_blend *row = table->correctives; row < table->correctives + table->corrective_count;
         row++) {
        const blend b = resolve(anatomy, row, false);
        if (b.expression < 0) continue;
        int shapes[2] = {0};
        if (row->control) LK_TRY(lk_shape_add(&shapes[0], anatomy->actor, err, "%s", row->control));
        for (int side = 0; side < b.side_count && !row->control; side++)
            LK_TRY(lk_shape_corrective(&shapes[side], anatomy->actor, b.drivers[side], b.count, err));
        LK_TRY(make_up(anatomy, &b, shapes, row->control ? 1 : b.side_count, powf(b.weight, (float)b.count),
                       err));
    }
done:
    return status;
}
