#include "render/footage/footage.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/tree.h"
#include "render/footage/still.h"
#include "render/footage/video.h"
#include "render/output/names.h"

#include <ctype.h>
#include <dirent.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    uint64_t device, inode;
} identity;

struct lk_footage {
    char name[PATH_MAX];
    lk_footage_options options;
    lk_footage_facts facts;
    lk_layer_facts stored; // of each file
    bool numbered, is_video, eye_files;
    uint64_t stamp;
    void *files; // a search tree of their identities
    char video_paths[2][PATH_MAX];
    lk_video videos[2];
    lk_image both_eyes;
    lk_transfer_tables tables;
};

lk_status lk_footage_name(char *out, const char *name, lk_error *err) {
    const char *mark = strrchr(name, '%');
    while (mark && mark[1] == 'V') mark = memrchr(name, '%', (size_t)(mark - name));
    const bool padded = mark && mark[1] == '0' && mark[2] > '0' && mark[2] <= '9' && mark[3] == 'd';
    if (!mark || lk_video_is_named(name) || strchr(mark, '/') || (!padded && mark[1] != 'd'))
        return lk_path_format(out, err, "%s", name);
    return lk_path_format(out, err, "%.*s%.*s%s", (int)(mark - name), name, padded ? mark[2] - '0' : 1,
                          "#########", mark + (padded ? 4 : 2));
}

static lk_status spell_file(char out[PATH_MAX], const lk_footage *footage, int frame, int eye,
                            lk_error *err) {
    if (!footage->numbered && !footage->eye_files) return lk_path_format(out, err, "%s", footage->name);
    return lk_name_spell(out, footage->name, frame, !footage->eye_files ? NULL : eye ? "right" : "left", err);
}

static lk_status find_file(char out[PATH_MAX], const lk_footage *footage, int frame, int eye, lk_error *err) {
    char spelt[PATH_MAX];
    const lk_status status = spell_file(spelt, footage, frame, eye, err);
    return status ? status : lk_path_resolve(out, "", spelt, err);
}

static int compare_identities(const void *a, const void *b) { return memcmp(a, b, sizeof(identity)); }

bool lk_footage_holds(const lk_footage *footage, const char *path) {
    struct stat facts;
    return !stat(path, &facts) &&
           tfind(&(identity){facts.st_dev, facts.st_ino}, &footage->files, compare_identities);
}

uint64_t lk_footage_stamp(const lk_footage *footage) { return footage->stamp; }

// Notes the frame's files, if they are there. Gives whether the first is.
static bool note_frame(lk_footage *footage, int frame) {
    lk_error ignored;
    for (int eye = 0; eye <= footage->eye_files; eye++) {
        char path[PATH_MAX];
        struct stat facts;
        if (find_file(path, footage, frame, eye, &ignored) || stat(path, &facts)) return eye;
        identity *file = lk_footage_holds(footage, path) ? NULL : malloc(sizeof *file);
        if (!file) continue;
        uint64_t stamp = 0;
        if (S_ISREG(facts.st_mode)) lk_tree_stamp(&stamp, path); // a folder is refused later, unwalked
        footage->stamp += stamp;
        *file = (identity){facts.st_dev, facts.st_ino};
        if (!tsearch(file, &footage->files, compare_identities)) free(file);
    }
    return true;
}

// The frame whose file is called `entry`, or -1. Any run of digits in it may be the number.
static int frame_named(const lk_footage *footage, const char *entry) {
    char path[PATH_MAX];
    lk_error ignored;
    for (const char *at = entry; *at; at++) {
        const long frame = isdigit((unsigned char)*at) ? strtol(at, NULL, 10) : -1;
        if (frame >= 0 && frame <= LK_FOOTAGE_MAX_FRAME &&
            !spell_file(path, footage, (int)frame, 0, &ignored) && !strcasecmp(basename(path), entry))
            return (int)frame;
    }
    return -1;
}

static bool find_frames(lk_footage *footage) {
    lk_footage_facts *facts = &footage->facts;
    facts->first_frame = facts->last_frame = 1;
    if (!footage->numbered) return note_frame(footage, 1);
    char spelt[PATH_MAX], folder[PATH_MAX];
    lk_error ignored;
    if (spell_file(spelt, footage, 0, 0, &ignored)) return false;
    memcpy(basename(spelt), ".", 2);
    DIR *entries = lk_path_resolve(folder, "", spelt, &ignored) ? NULL : opendir(folder);
    facts->first_frame = INT_MAX, facts->last_frame = -1;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const int frame = frame_named(footage, entry->d_name);
        if (frame < 0 || !note_frame(footage, frame)) continue;
        facts->first_frame = lk_min_int(facts->first_frame, frame),
        facts->last_frame = lk_max_int(facts->last_frame, frame);
    }
    if (entries) (void)closedir(entries);
    return facts->last_frame >= 0;
}

// A name is tried as it stands, and then as the pair that a render of that name would be.
static lk_status find_files(lk_footage *footage, lk_error *err) {
    if (find_frames(footage)) return LK_OK;
    footage->numbered = !footage->is_video && lk_name_is_numbered(footage->name);
    footage->eye_files = lk_name_has_eye(footage->name);
    if (find_frames(footage)) return LK_OK;
    footage->eye_files = true;
    if (find_frames(footage)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: %s", footage->name,
                   footage->numbered ? "no file of this sequence is there" : "there is no such file");
}

static lk_status describe_videos(lk_footage *footage, lk_error *err) {
    const lk_video_facts *left = &footage->videos[0].facts;
    lk_status status;
    if (footage->options.layer) return lk_fail(err, LK_BAD_INPUT, "%s: a video has no layers", footage->name);
    for (int eye = 0; eye <= footage->eye_files; eye++) {
        char *path = footage->video_paths[eye];
        lk_video_facts *own = &footage->videos[eye].facts;
        FILE *file;
        size_t size;
        LK_TRY(find_file(path, footage, 1, eye, err));
        LK_TRY(lk_file_open(&file, &size, path, err));
        (void)fclose(file);
        LK_TRY(lk_video_probe(own, path, err));
        if (!own->transfer && !footage->options.transfer)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: its transfer curve, %s, cannot be decoded; convert it to linear EXR", path,
                           own->transfer_name);
        if (own->width != left->width || own->height != left->height || own->frame_count != left->frame_count)
            return lk_fail(err, LK_BAD_INPUT, "%s: has %d frames of %dx%d, and the left eye %d of %dx%d",
                           path, own->frame_count, own->width, own->height, left->frame_count, left->width,
                           left->height);
    }
    footage->stored = (lk_layer_facts){left->width, left->height, left->pixel_aspect, false};
    footage->facts.last_frame = left->frame_count, footage->facts.rate = left->rate;
done:
    return status;
}

static lk_status describe(lk_footage *footage, lk_error *err) {
    lk_footage_facts *facts = &footage->facts;
    const lk_layer_facts *stored = &footage->stored;
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(find_file(path, footage, facts->first_frame, 0, err));
    LK_TRY(footage->is_video ? describe_videos(footage, err)
                             : lk_still_describe(&footage->stored, path, footage->options.layer, false, err));
    const int across = 1 + (footage->options.split == LK_SPLIT_SIDE_BY_SIDE),
              down = 1 + (footage->options.split == LK_SPLIT_OVER_UNDER);
    facts->width = stored->width / across, facts->height = stored->height / down;
    if (stored->width % across || stored->height % down)
        return lk_fail(err, LK_BAD_INPUT, "%s: %dx%d pixels do not part into two equal eyes", path,
                       stored->width, stored->height);
    if (lk_min_int(facts->width, facts->height) < 1 ||
        lk_max_int(facts->width, facts->height) > LK_FOOTAGE_MAX_SIDE)
        return lk_fail(err, LK_BAD_INPUT, "%s: is %dx%d pixels; the limits are 1 to %d a side", path,
                       facts->width, facts->height, LK_FOOTAGE_MAX_SIDE);
    facts->pixel_aspect = stored->pixel_aspect > 0 ? lk_clamp(stored->pixel_aspect, 0.1f, 10) : 1;
    facts->still = !footage->numbered && !footage->is_video;
    facts->stereo = footage->eye_files || stored->stereo || footage->options.split;
done:
    return status;
}

lk_status lk_footage_open(lk_footage **out, lk_footage_facts *facts, const char *name,
                          const lk_footage_options *options, lk_error *err) {
    lk_footage *footage;
    lk_status status;
    LK_TRY(LK_ALLOCATE(footage, 1, err));
    if (options) footage->options = *options;
    footage->is_video = lk_video_is_named(name);
    LK_TRY(lk_footage_name(footage->name, name, err));
    LK_TRY(find_files(footage, err));
    LK_TRY(describe(footage, err));
    *facts = footage->facts;
done:
    if (status) lk_footage_close(footage);
    *out = status ? NULL : footage;
    return status;
}

void lk_footage_close(lk_footage *footage) {
    if (!footage) return;
    tdestroy(footage->files, free);
    lk_video_close(&footage->videos[0]), lk_video_close(&footage->videos[1]);
    lk_image_free(&footage->both_eyes);
    free(footage);
}

static lk_status check_range(const lk_footage *footage, int frame, lk_error *err) {
    const lk_footage_facts *facts = &footage->facts;
    if (facts->still || (frame >= facts->first_frame && frame <= facts->last_frame)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: frame %d is missing; there are %d to %d", footage->name, frame,
                   facts->first_frame, facts->last_frame);
}

lk_status lk_footage_check(const lk_footage *footage, int frame, lk_error *err) {
    const lk_layer_facts *first = &footage->stored;
    lk_status status = check_range(footage, frame, err);
    for (int eye = 0; !status && !footage->is_video && eye <= footage->eye_files; eye++) {
        char path[PATH_MAX];
        lk_layer_facts found = *first;
        if (find_file(path, footage, frame, eye, err))
            return lk_fail(err, LK_BAD_INPUT, "frame %d is missing: there is no %s", frame, path);
        status = lk_still_describe(&found, path, footage->options.layer, true, err);
        if (!status && (found.width != first->width || found.height != first->height))
            return lk_fail(err, LK_BAD_INPUT, "%s: is %dx%d pixels, and the first frame %dx%d", path,
                           found.width, found.height, first->width, first->height);
        if (!status && first->stereo && !found.stereo)
            return lk_fail(err, LK_BAD_INPUT, "%s: has one view, and the first frame two", path);
    }
    return status;
}

static lk_status read_stored(const lk_image *out, lk_stored *stored, lk_footage *footage, int frame, int eye,
                             const lk_job *job, lk_error *err) {
    if (footage->is_video) {
        const int file = footage->eye_files ? eye : 0;
        lk_video *video = &footage->videos[file];
        *stored = (lk_stored){video->facts.transfer, video->facts.alpha ? LK_ALPHA_STRAIGHT : LK_ALPHA_NONE};
        return lk_video_read(out, video, footage->video_paths[file], frame - 1, job, err);
    }
    char path[PATH_MAX];
    const lk_status status = find_file(path, footage, frame, eye, err);
    return status ? status : lk_still_read(out, stored, path, footage->options.layer, eye, job, err);
}

static void take_half(const lk_image *out, const lk_image *both, int eye, int y) {
    const int left = eye * (both->width - out->width), top = eye * (both->height - out->height);
    for (int c = 0; c < 4; c++)
        memcpy(lk_image_row(out, c, y), lk_image_row(both, c, top + y) + left,
               (size_t)out->width * sizeof(float));
}

lk_status lk_footage_read(const lk_image *out, lk_footage *footage, int frame, int eye, const lk_job *job,
                          lk_error *err) {
    static const float srgb_from_rec2020[9] = {1.660491f,  -0.587641f, -0.072850f, -0.124550f, 1.132900f,
                                               -0.008349f, -0.018151f, -0.100579f, 1.118730f};
    const lk_footage_options *options = &footage->options;
    lk_image *both = &footage->both_eyes;
    lk_stored stored;
    lk_status status;
    LK_TRY(check_range(footage, frame, err));
    if (options->split && !both->pixels)
        LK_TRY(lk_image_create(both, footage->stored.width, footage->stored.height, 4, err));
    LK_TRY(read_stored(options->split ? both : out, &stored, footage, frame, eye, job, err));
    if (options->transfer) stored.transfer = options->transfer;
    if (options->alpha == LK_TAKE_NO_ALPHA) stored.alpha = LK_ALPHA_NONE;
    if (options->alpha && stored.alpha)
        stored.alpha = options->alpha == LK_TAKE_ALPHA_STRAIGHT ? LK_ALPHA_STRAIGHT : LK_ALPHA_PREMULTIPLIED;
    if (footage->tables.transfer != stored.transfer) lk_transfer_tabulate(&footage->tables, stored.transfer);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < out->height; y++) {
        if (options->split) take_half(out, both, eye, y);
        lk_transfer_decode(out, y, &footage->tables, stored.alpha);
        if (footage->videos[0].facts.rec2020) lk_colors_transform(out, y, srgb_from_rec2020);
    }
done:
    return status;
}
