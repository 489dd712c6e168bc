#include "reconstruct/actor/fit/parts.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>

typedef enum { KIND_SKIN, KIND_LINING, KIND_JAW, KIND_EYE, KIND_ATTACHED, KIND_COUNT } kind;

static const char *const kind_names[KIND_COUNT] = {"skin", "lining", "teeth", "eyes", "attached"};

// The first whose word is in a material's name, or else whose kind it is, gives it a look.
static const struct {
    const char *word;
    kind kind;
    lk_vec3 color;
    float roughness;
} looks[] = {
    {"sclera", KIND_EYE, {0.65f, 0.6f, 0.56f}, 0.05f}, {"teeth", KIND_JAW, {0.7f, 0.64f, 0.5f}, 0.15f},
    {"gum", KIND_LINING, {0.35f, 0.07f, 0.07f}, 0.2f}, {"tongue", KIND_LINING, {0.35f, 0.07f, 0.07f}, 0.2f},
    {"iris", KIND_EYE, {0.08f, 0.045f, 0.02f}, 0.05f}, {"pupil", KIND_EYE, {0.005f, 0.005f, 0.005f}, 0.05f},
};

static kind kind_of(const lk_template *head, size_t face) {
    static const kind kinds[LK_REGION_COUNT] = {KIND_SKIN, KIND_LINING, KIND_LINING, KIND_JAW,
                                                KIND_JAW,  KIND_EYE,    KIND_EYE,    KIND_ATTACHED};
    const lk_polygons *polygons = &head->polygons;
    kind most = KIND_SKIN;
    for (uint32_t c = polygons->face_starts[face]; c < polygons->face_starts[face + 1]; c++)
        if (kinds[head->regions[polygons->corners[c].vertex]] > most)
            most = kinds[head->regions[polygons->corners[c].vertex]];
    return most;
}

static void dress(lk_head_part *part, kind own, const lk_obj_material *material) {
    const int count = sizeof looks / sizeof *looks;
    int look = 0;
    while (look < count && !(material && strcasestr(material->name, looks[look].word))) look++;
    for (int i = 0; i < count && look == count; i++)
        if (looks[i].kind == own || i == count - 1) look = i;
    part->baked = own == KIND_SKIN;
    part->clear =
        own == KIND_ATTACHED || (own == KIND_EYE && material && strcasestr(material->name, "cornea"));
    part->color = material && material->has_color ? material->color : looks[look].color;
    part->roughness = looks[look].roughness;
}

static void name_part(lk_template *head, int part, const char *stem, const char *ending) {
    char *name = head->parts[part].name;
    int length = lk_min_int((int)strlen(stem), LK_ACTOR_NAME_BYTES - 24);
    while (length && (stem[length] & 0xC0) == 0x80) length--; // never half a character
    for (int copy = 1, taken = 1; taken; copy++) {
        const int used = snprintf(name, LK_ACTOR_NAME_BYTES, "%.*s%s%s", length, stem,
                                  length && *ending ? "_" : "", ending);
        if (copy > 1) (void)snprintf(name + used, (size_t)(LK_ACTOR_NAME_BYTES - used), "_%d", copy);
        taken = 0;
        for (int other = 0; other < part; other++) taken |= !strcmp(name, head->parts[other].name);
    }
}

lk_status lk_parts_find(lk_template *head, const lk_obj *obj, const char *path, lk_error *err) {
    const lk_polygons *polygons = &head->polygons;
    uint8_t *kinds, least[LK_MAX_PARTS], split[LK_MAX_PARTS][KIND_COUNT] = {{0}};
    lk_status status;
    LK_TRY(LK_ALLOCATE(kinds, polygons->face_count, err));
    for (size_t f = 0; f < polygons->face_count; f++) kinds[f] = (uint8_t)kind_of(head, f);
    memset(least, KIND_ATTACHED, sizeof least);
    for (size_t f = 0; f < polygons->face_count; f++)
        if (kinds[f] < least[polygons->face_parts[f]]) least[polygons->face_parts[f]] = kinds[f];
    head->part_count = obj->material_count;
    for (int i = 0; i < head->part_count; i++) {
        name_part(head, i, obj->materials[i].name, obj->materials[i].name[0] ? "" : kind_names[least[i]]);
        dress(&head->parts[i], least[i], &obj->materials[i]);
    }
    for (size_t f = 0; f < polygons->face_count; f++) {
        const int material = polygons->face_parts[f];
        if (kinds[f] == least[material] || kinds[f] == KIND_LINING) continue;
        uint8_t *part = &split[material][kinds[f]];
        if (!*part) {
            if (head->part_count == LK_MAX_PARTS)
                LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has too many materials", path));
            *part = (uint8_t)head->part_count++;
            name_part(head, *part, obj->materials[material].name, kind_names[kinds[f]]);
            dress(&head->parts[*part], kinds[f], NULL);
        }
        polygons->face_parts[f] = *part;
    }
done:
    free(kinds);
    return status;
}
