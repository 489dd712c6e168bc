// USDZ is a ZIP file with nothing compressed, and each member's data at a multiple of 64 bytes. ZIP libraries
// do not align.
#include "render/export/formats/usdz.h"

#include "core/file.h"
#include "core/json.h"
#include "render/export/formats/usd.h"
#include "render/export/maps/basic.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define LAYER "head.usda"

enum { ALIGNMENT = 64, ZIP_VERSION = 10, FIRST_OF_1980 = 0x21, PADDING_FIELD = 0x1986 };

typedef struct __attribute__((packed)) {
    uint16_t version, flags, method, time, date;
    uint32_t crc, stored_size, size;
    uint16_t name_length, extra_length;
} member_facts;

typedef struct {
    FILE *file, *directory;
    uint16_t count;
} package;

static void put(FILE *file, uint64_t value, size_t bytes) { (void)fwrite(&value, bytes, 1, file); }

static void write_member(package *zip, const char *name, const char *note, const char *bytes, size_t size) {
    static const char zeros[ALIGNMENT];
    const size_t start = (size_t)ftell(zip->file);
    const size_t padding = -(start + 4 + sizeof(member_facts) + strlen(name) + 4 + strlen(note)) % ALIGNMENT;
    const member_facts facts = {ZIP_VERSION,
                                .date = FIRST_OF_1980,
                                (uint32_t)crc32_z(0, (const Bytef *)bytes, size),
                                (uint32_t)size,
                                (uint32_t)size,
                                (uint16_t)strlen(name),
                                (uint16_t)(4 + strlen(note) + padding)};
    (void)fputs("PK\3\4", zip->file), (void)fwrite(&facts, sizeof facts, 1, zip->file),
        (void)fputs(name, zip->file);
    put(zip->file, PADDING_FIELD, 2), put(zip->file, facts.extra_length - 4u, 2);
    (void)fputs(note, zip->file), (void)fwrite(zeros, 1, padding, zip->file);
    (void)fwrite(bytes, 1, size, zip->file);

    member_facts listed = facts;
    listed.extra_length = 0;
    (void)fputs("PK\1\2", zip->directory), put(zip->directory, ZIP_VERSION, 2);
    (void)fwrite(&listed, sizeof listed, 1, zip->directory);
    (void)fwrite(zeros, 1, 10, zip->directory); // no comment, the first disk and no attributes
    put(zip->directory, start, 4), (void)fputs(name, zip->directory);
    zip->count++;
}

static lk_status add_member(package *zip, const lk_level *level, const char *name, const char *note,
                            lk_error *err) {
    char *bytes = NULL;
    size_t size;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", name);
    const lk_status copied = lk_level_copy(memory, level, name, err),
                    closed = lk_file_finish(memory, name, err);
    if (!copied && !closed) write_member(zip, name, note, bytes, size);
    free(bytes);
    return copied ? copied : closed;
}

static lk_status add_members(package *zip, const lk_level *level, lk_error *err) {
    static const char *const stems[] = {LK_BASIC_COLOR, LK_BASIC_NORMAL, LK_BASIC_PACKED};
    const lk_actor *actor = level->head->actor;
    lk_status status;
    // The comment lies in the padding, which no checksum of ZIP's covers. A seal's own starts four bytes on.
    LK_TRY(add_member(zip, level, LAYER, lk_export_name_format("%s    ", level->comment).text, err));
    for (int i = 0; i < 3 * actor->tile_count; i++)
        LK_TRY(add_member(zip, level, lk_level_map_name(level, stems[i % 3], i / 3, "png").text, "", err));
    for (int i = 0; i < level->head->patch_count; i++) {
        const lk_export_patch patch = level->head->patches[i];
        if (patch.tile < 0 && actor->head.parts[patch.part].texture[0])
            LK_TRY(add_member(zip, level, lk_basic_part_picture(patch.part).text, "", err));
    }
done:
    return status;
}

static lk_status write_package(FILE *file, const lk_level *level, lk_error *err) {
    char *directory = NULL;
    size_t size;
    package zip = {.file = file, .directory = open_memstream(&directory, &size)};
    if (!zip.directory) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    const lk_status added = add_members(&zip, level, err),
                    closed = lk_file_finish(zip.directory, level->model, err);
    const size_t start = (size_t)ftell(file);
    if (!closed) (void)fwrite(directory, 1, size, file);
    (void)fputs("PK\5\6", file), put(file, 0, 4), put(file, zip.count, 2), put(file, zip.count, 2);
    put(file, size, 4), put(file, start, 4), put(file, 0, 2);
    free(directory);
    if (start > UINT32_MAX)
        return lk_fail(
            err, LK_BAD_INPUT,
            "the export comes to %.1f GB, and a USDZ file holds 4; lower --triangles or --map-size",
            (double)start / 1e9);
    return added ? added : closed;
}

lk_status lk_usdz_write(const lk_level *level, lk_error *err) {
    char layer[PATH_MAX];
    FILE *file;
    lk_status status;
    LK_TRY(lk_output_path(layer, &level->bundle->folder, err, "%s" LAYER, level->home));
    LK_TRY(lk_usd_write(layer, level, "", "likeness", err));
    LK_TRY(lk_file_create(&file, level->model, err));
    const lk_status written = write_package(file, level, err);
    status = lk_file_finish(file, level->model, err);
    (void)unlink(layer);
    if (written) status = written;
done:
    return status;
}
