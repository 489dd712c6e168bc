#include "core/image/tiff_tags.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

enum {
    MAX_DIRECTORIES = 64, // cameras write under ten; this ends a loop of links
    ENTRY_BYTES = 12,
    TIFF_VERSION_PANASONIC = 0x55,
    PHOTOMETRIC_LINEAR_RAW = 34892,
    PANASONIC_SENSOR_WIDTH = 0x02,
    PANASONIC_SENSOR_HEIGHT = 0x03,
    PANASONIC_RAW_FORMAT = 0x2d,
    PANASONIC_RAW_OFFSET = 0x118,
    PANASONIC_PAGE_BYTES = 0x4000,
};

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool big_endian;
} tiff_bytes;

// A tag's values. An absent tag has a count of 0.
typedef struct {
    uint32_t type, count;
    uint64_t offset;
} tag_values;

// 0 past the end.
static uint32_t integer_at(const tiff_bytes *tiff, uint64_t offset, unsigned length) {
    if (offset + length > tiff->size) return 0;
    uint32_t value = 0;
    for (unsigned i = 0; i < length; i++)
        value = value << 8 | tiff->bytes[offset + (tiff->big_endian ? i : length - 1 - i)];
    return value;
}

static tiff_bytes open_bytes(const uint8_t *bytes, size_t size) {
    bool marked = size >= 2 && bytes[0] == bytes[1] && (bytes[0] == 'I' || bytes[0] == 'M');
    return marked ? (tiff_bytes){bytes, size, bytes[0] == 'M'} : (tiff_bytes){bytes, 0, false};
}

static unsigned type_bytes(uint32_t type) {
    return type <= TIFF_IFD ? (unsigned)TIFFDataWidth((TIFFDataType)type) : 0;
}

static uint64_t directory_end(const tiff_bytes *tiff, uint64_t directory) {
    return directory + 2 + (uint64_t)ENTRY_BYTES * integer_at(tiff, directory, 2);
}

// Values of up to four bytes lie in the entry itself.
static tag_values entry_values(const tiff_bytes *tiff, uint64_t entry) {
    tag_values values = {integer_at(tiff, entry + 2, 2), integer_at(tiff, entry + 4, 4), entry + 8};
    if (!type_bytes(values.type)) values.count = 0;
    if ((uint64_t)values.count * type_bytes(values.type) > 4) values.offset = integer_at(tiff, entry + 8, 4);
    return values;
}

static bool values_fit(const tiff_bytes *tiff, tag_values values) {
    return values.offset + (uint64_t)values.count * type_bytes(values.type) <= tiff->size;
}

static tag_values find_tag(const tiff_bytes *tiff, uint64_t directory, uint32_t tag) {
    uint64_t end = directory ? directory_end(tiff, directory) : 0;
    for (uint64_t entry = directory + 2; entry < end; entry += ENTRY_BYTES)
        if (integer_at(tiff, entry, 2) == tag && values_fit(tiff, entry_values(tiff, entry)))
            return entry_values(tiff, entry);
    return (tag_values){0};
}

static uint32_t value_at(const tiff_bytes *tiff, tag_values values, uint32_t index) {
    unsigned length = type_bytes(values.type);
    return index < values.count ? integer_at(tiff, values.offset + (uint64_t)index * length, length) : 0;
}

static uint32_t tag_integer(const tiff_bytes *tiff, uint64_t directory, uint32_t tag) {
    return value_at(tiff, find_tag(tiff, directory, tag), 0);
}

static float tag_fraction(const tiff_bytes *tiff, uint64_t directory, uint32_t tag) {
    tag_values values = find_tag(tiff, directory, tag);
    uint32_t below = values.type == TIFF_RATIONAL ? integer_at(tiff, values.offset + 4, 4) : 0;
    return below ? (float)integer_at(tiff, values.offset, 4) / (float)below : 0;
}

// Printable ASCII, without the blanks that cameras pad it with.
static void tag_text(char *out, size_t room, const tiff_bytes *tiff, uint64_t directory, uint32_t tag) {
    tag_values values = find_tag(tiff, directory, tag);
    const uint8_t *text = tiff->bytes + values.offset;
    size_t length = 0;
    while (length < values.count && length + 1 < room && text[length] >= ' ' && text[length] <= '~') length++;
    while (length && text[length - 1] == ' ') length--;
    memcpy(out, text, length);
    out[length] = 0;
}

static bool pieces_are_cut_off(const tiff_bytes *tiff, uint64_t directory, uint32_t offsets_tag,
                               uint32_t lengths_tag) {
    tag_values offsets = find_tag(tiff, directory, offsets_tag);
    tag_values lengths = find_tag(tiff, directory, lengths_tag);
    for (uint32_t i = 0; i < offsets.count; i++)
        if ((uint64_t)value_at(tiff, offsets, i) + value_at(tiff, lengths, i) > tiff->size) return true;
    return false;
}

static bool directory_is_cut_off(const tiff_bytes *tiff, uint64_t directory) {
    if (!directory) return false;
    uint64_t end = directory_end(tiff, directory);
    if (end > tiff->size) return true;
    for (uint64_t entry = directory + 2; entry < end; entry += ENTRY_BYTES)
        if (!values_fit(tiff, entry_values(tiff, entry))) return true;
    return pieces_are_cut_off(tiff, directory, TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS) ||
           pieces_are_cut_off(tiff, directory, TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS);
}

static void find_plain_mosaic(lk_tiff_tags *out, const tiff_bytes *tiff, uint64_t directory) {
    if (tiff->big_endian || tag_integer(tiff, directory, TIFFTAG_BITSPERSAMPLE) != 16 ||
        tag_integer(tiff, directory, TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        tag_integer(tiff, directory, TIFFTAG_SAMPLESPERPIXEL) > 1 ||
        tag_integer(tiff, directory, TIFFTAG_SAMPLEFORMAT) > SAMPLEFORMAT_UINT ||
        tag_integer(tiff, directory, TIFFTAG_CFALAYOUT) > 1 ||
        find_tag(tiff, directory, TIFFTAG_LINEARIZATIONTABLE).count ||
        find_tag(tiff, directory, TIFFTAG_MASKEDAREAS).count) // LibRaw measures black there as it decodes
        return;
    tag_values offsets = find_tag(tiff, directory, TIFFTAG_STRIPOFFSETS);
    tag_values lengths = find_tag(tiff, directory, TIFFTAG_STRIPBYTECOUNTS);
    uint64_t start = value_at(tiff, offsets, 0), end = start;
    for (uint32_t i = 0; i < offsets.count && value_at(tiff, offsets, i) == end; i++)
        end += value_at(tiff, lengths, i);
    uint32_t width = tag_integer(tiff, directory, TIFFTAG_IMAGEWIDTH);
    uint32_t height = tag_integer(tiff, directory, TIFFTAG_IMAGELENGTH);
    if (start % 2 || end > tiff->size || (end - start) / 2 != (uint64_t)width * height) return;
    out->plain_mosaic.offset = start, out->plain_mosaic.width = width, out->plain_mosaic.height = height;
}

// Lists the chain of directories and their subdirectories, and gives how many there are.
static int list_directories(uint32_t out[MAX_DIRECTORIES], const tiff_bytes *tiff) {
    int count = 1;
    out[0] = integer_at(tiff, 4, 4);
    for (int i = 0; i < count; i++) {
        tag_values children = find_tag(tiff, out[i], TIFFTAG_SUBIFD);
        for (uint32_t k = 0; k < children.count && count < MAX_DIRECTORIES; k++)
            out[count++] = value_at(tiff, children, k);
        // Some writers leave rubbish in the last link, so one that leads outside ends the chain.
        uint32_t next = out[i] ? integer_at(tiff, directory_end(tiff, out[i]), 4) : 0;
        if (next && directory_end(tiff, next) <= tiff->size && count < MAX_DIRECTORIES) out[count++] = next;
    }
    return count;
}

// RW2 gives no length, and LibRaw reads past its end unawares. Formats 4 and 5 pack at most 14 and 10
// photosites into 16 bytes, in whole pages.
static bool panasonic_is_cut_off(const tiff_bytes *tiff, uint64_t directory) {
    uint32_t format = tag_integer(tiff, directory, PANASONIC_RAW_FORMAT);
    if (format != 4 && format != 5) return false;
    uint64_t photosites = (uint64_t)tag_integer(tiff, directory, PANASONIC_SENSOR_WIDTH) *
                          tag_integer(tiff, directory, PANASONIC_SENSOR_HEIGHT);
    uint64_t packed = photosites / (format == 4 ? 14 : 10) * 16;
    uint64_t pages = (packed + PANASONIC_PAGE_BYTES - 1) / PANASONIC_PAGE_BYTES;
    return tag_integer(tiff, directory, PANASONIC_RAW_OFFSET) + pages * PANASONIC_PAGE_BYTES > tiff->size;
}

lk_tiff_tags lk_tiff_tags_read(const uint8_t *bytes, size_t size) {
    tiff_bytes tiff = open_bytes(bytes, size);
    uint32_t version = integer_at(&tiff, 2, 2), first = integer_at(&tiff, 4, 4);
    if (version == TIFF_VERSION_PANASONIC)
        return (lk_tiff_tags){.raw = true, .cut_off = panasonic_is_cut_off(&tiff, first)};
    if (version != TIFF_VERSION_CLASSIC) return (lk_tiff_tags){0};

    bool is_cr2 = size > 10 && memcmp(bytes + 8, "CR\2", 3) == 0;
    lk_tiff_tags tags = {.raw = is_cr2 || find_tag(&tiff, first, TIFFTAG_DNGVERSION).count ||
                                tag_integer(&tiff, first, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE,
                         .first_pixels =
                             (int64_t)(tag_integer(&tiff, first, TIFFTAG_IMAGEWIDTH) & INT32_MAX) *
                             tag_integer(&tiff, first, TIFFTAG_IMAGELENGTH)};
    uint32_t directories[MAX_DIRECTORIES], mosaic = 0;
    int count = list_directories(directories, &tiff), mosaic_count = 0;
    for (int i = 0; i < count; i++) {
        uint32_t at = directories[i], photometric = tag_integer(&tiff, at, TIFFTAG_PHOTOMETRIC);
        tags.cut_off |= directory_is_cut_off(&tiff, at);
        tags.raw |= photometric == PHOTOMETRIC_CFA || photometric == PHOTOMETRIC_LINEAR_RAW;
        if (photometric == PHOTOMETRIC_CFA) mosaic = at, mosaic_count++;
    }
    if (mosaic_count == 1) find_plain_mosaic(&tags, &tiff, mosaic);
    return tags;
}

void lk_tiff_tags_describe(lk_photo *photo, const uint8_t *bytes, size_t size) {
    tiff_bytes tiff = open_bytes(bytes, size);
    uint32_t first = integer_at(&tiff, 4, 4), exif = tag_integer(&tiff, first, TIFFTAG_EXIFIFD);
    uint32_t orientation = tag_integer(&tiff, first, TIFFTAG_ORIENTATION);
    if (orientation >= 1 && orientation <= 8) photo->orientation = (int)orientation;

    lk_photo_facts *facts = &photo->facts;
    char make[64], model[64];
    tag_text(make, sizeof make, &tiff, first, TIFFTAG_MAKE);
    tag_text(model, sizeof model, &tiff, first, TIFFTAG_MODEL);
    bool model_names_maker = strncmp(model, make, strcspn(make, " ")) == 0;
    (void)snprintf(facts->camera, sizeof facts->camera, "%s%s%s", model_names_maker ? "" : make,
                   model_names_maker || !model[0] ? "" : " ", model);
    facts->iso = (float)tag_integer(&tiff, exif, EXIFTAG_ISOSPEEDRATINGS);
    facts->shutter_s = tag_fraction(&tiff, exif, EXIFTAG_EXPOSURETIME);
    facts->f_number = tag_fraction(&tiff, exif, EXIFTAG_FNUMBER);
}
