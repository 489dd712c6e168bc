#include "core/formats/actor_arrays.h"

#include "core/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the arrays are stored as they lie in memory");

#define FARTHEST 1e6f // no length, UV or share comes near it

typedef struct {
    FILE *file;
    bool reading, cut_short, out_of_range;
} stream;

static void pass_bytes(stream *s, void *bytes, size_t size) {
    if (s->reading)
        s->cut_short |= fread(bytes, 1, size, s->file) < size;
    else
        (void)fwrite(bytes, 1, size, s->file);
}

static void pass_floats(stream *s, void *floats, size_t count) {
    pass_bytes(s, floats, count * sizeof(float));
    for (size_t i = 0; i < count; i++) s->out_of_range |= !(fabsf(((const float *)floats)[i]) <= FARTHEST);
}

// The one statement of the file's order, for reading and for writing.
static void pass_arrays(stream *s, const lk_actor *actor) {
    const lk_polygons *p = &actor->head.polygons;
    const size_t vertices = p->mesh.vertex_count;
    pass_floats(s, p->mesh.positions_mm, 3 * vertices);
    pass_floats(s, p->uvs, 2 * p->uv_count);
    pass_bytes(s, p->face_starts, p->face_count * sizeof *p->face_starts);
    pass_bytes(s, p->corners, lk_polygons_corner_count(p) * sizeof *p->corners);
    pass_floats(s, actor->seen, vertices);
    pass_floats(s, actor->joint_shares, LK_JOINT_COUNT * vertices);
    for (int i = 0; i < actor->shape_count; i++) {
        pass_floats(s, actor->shapes[i].offsets_mm, 3 * vertices);
        if (actor->shapes[i].map_shares) pass_floats(s, actor->shapes[i].map_shares, vertices);
    }
    pass_bytes(s, p->face_parts, p->face_count);
    pass_bytes(s, actor->head.regions, vertices);
}

lk_status lk_actor_arrays_write(const char *path, const lk_actor *actor, lk_error *err) {
    stream s = {0};
    lk_status status = lk_file_create(&s.file, path, err);
    if (status) return status;
    pass_arrays(&s, actor);
    status = lk_file_finish(s.file, path, err);
    return status || !s.out_of_range ? status
                                     : lk_fail(err, LK_BAD_INPUT, "%s: a number is not finite", path);
}

static bool is_sound(const lk_actor *actor) {
    const lk_polygons *p = &actor->head.polygons;
    bool sound = !p->face_starts[0];
    for (size_t f = 0; f < p->face_count; f++)
        sound &= (size_t)p->face_starts[f] + 3 <= p->face_starts[f + 1] &&
                 p->face_parts[f] < actor->head.part_count;
    for (size_t c = 0; c < lk_polygons_corner_count(p); c++) {
        const bool own = c < p->face_starts[actor->template_face_count];
        sound &= p->corners[c].vertex < (own ? actor->template_vertex_count : p->mesh.vertex_count) &&
                 p->corners[c].uv < (own ? actor->template_uv_count : p->uv_count);
    }
    for (size_t v = 0; v < p->mesh.vertex_count; v++) sound &= actor->head.regions[v] < LK_REGION_COUNT;
    return sound;
}

lk_status lk_actor_arrays_read(lk_actor *actor, FILE *file, const char *path, lk_error *err) {
    stream s = {.file = file, .reading = true};
    pass_arrays(&s, actor);
    if (s.cut_short || fgetc(file) != EOF)
        return lk_fail(err, LK_BAD_INPUT, "%s: is %s than actor.json says", path,
                       s.cut_short ? "shorter" : "longer");
    if (s.out_of_range || !is_sound(actor))
        return lk_fail(err, LK_BAD_INPUT, "%s: is damaged: a number or an index is out of range", path);
    lk_polygons_split(&actor->head.polygons);
    return LK_OK;
}
