#include "reconstruct/actor/fit/regions.h"

#include "core/memory.h"
#include "reconstruct/actor/fit/margins.h"

// The back teeth meet higher than the front.
#define CLEAR_OF_BITE_MM 9.0f
#define BITE_SLOPE 0.1f

typedef struct {
    lk_vec3 low_mm, high_mm;
    bool begun;
} box;

// A lining is what cannot be reached from the nose without crossing the margin of a lid or lip.
static lk_status find_linings(const lk_template *head, const lk_links *links, const float *lengths_mm,
                              float *distances_mm, lk_error *err) {
    const uint32_t tip = head->landmarks[LK_MARK_NOSE_TIP];
    lk_margins *margins;
    lk_status status;
    LK_TRY(LK_ALLOCATE(margins, 1, err));
    LK_TRY(lk_margins_find(margins, head, links, err));
    for (int gap = 0; gap < LK_GAP_COUNT; gap++) {
        for (size_t v = 0; v < links->vertex_count; v++) distances_mm[v] = INFINITY;
        for (int edge = 0; edge < 2; edge++)
            for (int i = 0; i < margins->of[gap][edge].count; i++)
                distances_mm[margins->of[gap][edge].vertices[i]] = -1;
        distances_mm[tip] = 0;
        LK_TRY(lk_distances_spread(distances_mm, links, lengths_mm, INFINITY, err));
        for (size_t v = 0; v < links->vertex_count; v++)
            if (links->pieces[v] == links->pieces[tip] && isinf(distances_mm[v]))
                head->regions[v] = gap == LK_MOUTH ? LK_REGION_MOUTH : LK_REGION_SOCKET;
    }
done:
    free(margins);
    return status;
}

// Round from the front, and centred behind the lids. Lashes and films are as oblong as the opening.
static bool is_eye(const box *b, lk_vec3 lids_mm) {
    const lk_vec3 size = lk_sub(b->high_mm, b->low_mm),
                  off = lk_sub(lk_lerp(b->low_mm, b->high_mm, 0.5f), lids_mm);
    return size.x < 45 && size.y < 1.2f * size.x && size.x < 1.2f * size.y && hypotf(off.x, off.y) < 8 &&
           off.z < 8 && off.z > -25;
}

// Behind the lips, and no farther forward at the sides than an arch of teeth is.
static bool is_in_mouth(const box *b, lk_vec3 lips_mm) {
    const lk_vec3 off = lk_sub(lk_lerp(b->low_mm, b->high_mm, 0.5f), lips_mm);
    return b->high_mm.z < lips_mm.z + 6 && b->low_mm.x > lips_mm.x - 48 && b->high_mm.x < lips_mm.x + 48 &&
           fabsf(off.y) < 30 && off.z > -90 && off.z < 3 - off.x * off.x / 50;
}

static lk_status sort_pieces(const lk_template *head, const lk_links *links, lk_error *err) {
    const lk_vec3 lips_mm = lk_gap_centre_mm(head, LK_MOUTH),
                  left_mm = lk_gap_centre_mm(head, LK_GAP_LEFT_EYE),
                  right_mm = lk_gap_centre_mm(head, LK_GAP_RIGHT_EYE);
    box *boxes;
    if (LK_ALLOCATE(boxes, links->piece_count, err)) return LK_NO_MEMORY;
    for (size_t v = 0; v < links->vertex_count; v++) {
        const lk_vec3 at = head->polygons.mesh.positions_mm[v];
        box *b = &boxes[links->pieces[v]];
        if (!b->begun) *b = (box){at, at, true};
        b->low_mm = lk_lowest(b->low_mm, at), b->high_mm = lk_highest(b->high_mm, at);
    }
    for (size_t v = 0; v < links->vertex_count; v++) {
        const box *b = &boxes[links->pieces[v]];
        if (links->pieces[v] == links->pieces[head->landmarks[LK_MARK_NOSE_TIP]]) continue;
        if (is_eye(b, left_mm))
            head->regions[v] = LK_REGION_LEFT_EYE;
        else if (is_eye(b, right_mm))
            head->regions[v] = LK_REGION_RIGHT_EYE;
        else if (!is_in_mouth(b, lips_mm))
            head->regions[v] = LK_REGION_ATTACHED;
        else
            head->regions[v] =
                b->low_mm.y + b->high_mm.y > 2 * lips_mm.y + 4 ? LK_REGION_UPPER_JAW : LK_REGION_LOWER_JAW;
    }
    free(boxes);
    return LK_OK;
}

static bool is_jaw(uint8_t region) { return region == LK_REGION_UPPER_JAW || region == LK_REGION_LOWER_JAW; }

// Gums may be one piece for both jaws. Each vertex goes with whichever it is nearer to along the edges: what
// is well above the bite, or what is well below it. So a tongue goes with the floor of the mouth, however
// high it lies.
static lk_status split_jaws(const lk_template *head, const lk_links *links, const float *lengths_mm,
                            float *up_mm, float *down_mm, lk_error *err) {
    const lk_vec3 lips_mm = lk_gap_centre_mm(head, LK_MOUTH);
    lk_status status;
    for (size_t v = 0; v < links->vertex_count; v++) {
        const lk_vec3 off = lk_sub(head->polygons.mesh.positions_mm[v], lips_mm);
        const float height_mm = is_jaw(head->regions[v]) ? off.y + BITE_SLOPE * off.z : 0;
        up_mm[v] = height_mm > CLEAR_OF_BITE_MM ? 0 : INFINITY,
        down_mm[v] = height_mm < -CLEAR_OF_BITE_MM ? 0 : INFINITY;
    }
    LK_TRY(lk_distances_spread(up_mm, links, lengths_mm, INFINITY, err));
    LK_TRY(lk_distances_spread(down_mm, links, lengths_mm, INFINITY, err));
    for (size_t v = 0; v < links->vertex_count; v++)
        if (up_mm[v] != down_mm[v])
            head->regions[v] = up_mm[v] < down_mm[v] ? LK_REGION_UPPER_JAW : LK_REGION_LOWER_JAW;
done:
    return status;
}

lk_status lk_regions_find(const lk_template *head, const lk_links *links, lk_error *err) {
    float *lengths_mm, *distances_mm = NULL;
    lk_status status;
    LK_TRY(lk_edge_lengths(&lengths_mm, &head->polygons, links, err));
    LK_TRY(LK_ALLOCATE(distances_mm, 2 * links->vertex_count, err));
    LK_TRY(find_linings(head, links, lengths_mm, distances_mm, err));
    LK_TRY(sort_pieces(head, links, err));
    status = split_jaws(head, links, lengths_mm, distances_mm, distances_mm + links->vertex_count, err);
done:
    free(lengths_mm), free(distances_mm);
    return status;
}
