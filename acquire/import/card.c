#include "acquire/import/card.h"

#include "acquire/roll.h"
#include "core/file.h"
#include "core/image/album.h"
#include "core/memory.h"
#include "core/whole_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

enum { MOST_FRAMES_A_SECOND = 256 };

// Adds all that lies beside `file`.
static lk_status add_folder(lk_card *card, const FTSENT *file, size_t root_length, lk_error *err) {
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", file->fts_pathlen - file->fts_namelen, file->fts_path);
    lk_album album;
    lk_status status;
    LK_TRY(lk_album_list(&album, folder, err));
    if (card->photo_count + album.count > LK_CARD_MAX_FILES)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%.*s: holds more than %d photographs; import a part at a time",
                       (int)root_length, folder, LK_CARD_MAX_FILES));
    for (int i = 0, first = card->photo_count; i < album.count; i++) {
        char *path = album.paths[i];
        card->photos[card->photo_count++] =
            (lk_card_photo){.path = path,
                            .label = path + root_length + strspn(path + root_length, "/"),
                            .name = strrchr(path, '/') + 1,
                            .folder = first,
                            .folder_size = album.count};
        album.paths[i] = NULL;
    }
done:
    lk_album_free(&album);
    return status;
}

// A folder's own files come before its subfolders.
static int compare_entries(const FTSENT **a, const FTSENT **b) {
    const int order = ((*a)->fts_info == FTS_D) - ((*b)->fts_info == FTS_D);
    return order ? order : strverscmp((*a)->fts_name, (*b)->fts_name);
}

// Hidden folders, and those in which Windows and file servers keep deleted files and thumbnails.
static bool is_hidden(const FTSENT *entry) { return entry->fts_level && strchr(".$@", entry->fts_name[0]); }

static lk_status list_photos(lk_card *card, const char *folder, lk_error *err) {
    char inside[PATH_MAX], root[PATH_MAX];
    lk_status status = lk_path_format(inside, err, "%s/", folder);
    // Beside DCIM lie the thumbnails of movies.
    if (!status && lk_path_resolve(root, inside, "DCIM", err)) memcpy(root, inside, sizeof root);
    if (status) return status;
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!tree) return lk_fail(err, LK_BAD_INPUT, "%s: %s", folder, strerror(errno));
    for (FTSENT *entry; !status && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_hidden(entry))
            (void)fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_errno && entry->fts_info != FTS_SLNONE && !is_hidden(entry))
            status = lk_fail(err, LK_BAD_INPUT, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && lk_album_kind_of(entry->fts_name) && entry->fts_level &&
                 !entry->fts_parent->fts_number++)
            status = add_folder(card, entry, strlen(root), err);
    }
    (void)fts_close(tree);
    if (status || card->photo_count) return status;
    return lk_fail(err, LK_BAD_INPUT, "%s: holds no photographs (raw, JPEG, PNG, TIFF or EXR)", folder);
}

static bool tail_matches(const char *pattern, const char *path) {
    for (const char *tail = path; tail; tail = strchr(tail, '/'), tail += tail != NULL)
        if (!fnmatch(pattern, tail, FNM_CASEFOLD | FNM_NOESCAPE)) return true;
    return false;
}

static bool matches(const char *pattern, int length, const lk_card *card, const lk_card_photo *photo) {
    char whole[PATH_MAX], labelled[PATH_MAX], named[PATH_MAX];
    (void)snprintf(labelled, sizeof labelled, "%s/%s", card->camera, photo->label);
    (void)snprintf(named, sizeof named, "%s/%s", card->camera, photo->name);
    for (int ending = 0; ending < 2; ending++) {
        (void)snprintf(whole, sizeof whole, "%.*s%s", length, pattern, ending ? ".*" : "");
        if (tail_matches(whole, labelled) || tail_matches(whole, named) || !strcmp(whole, photo->path))
            return true;
    }
    return false;
}

static void apply_skip(lk_card *card, lk_skip *skip) {
    const char *dots = strstr(skip->pattern, "..");
    if (dots && (dots == skip->pattern || dots[2] == '/')) dots = NULL; // a path
    const char *last = dots ? dots + 2 : skip->pattern;
    const int length = (int)(dots ? (size_t)(dots - skip->pattern) : strlen(skip->pattern));
    for (int i = 0, first = -1; i < card->photo_count; i++) {
        if (matches(skip->pattern, length, card, &card->photos[i])) first = i;
        if (first < 0 || (dots && !matches(last, (int)strlen(last), card, &card->photos[i]))) continue;
        while (first <= i) card->photos[first++].left_out = true;
        first = -1, skip->used = true;
    }
}

static lk_status read_stamps(lk_card *card, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
#pragma omp parallel for schedule(dynamic, 8) num_threads(lk_job_threads(job))
    for (int i = 0; i < card->photo_count; i++) {
        lk_card_photo *photo = &card->photos[i];
        lk_error own;
        if (photo->left_out || lk_job_check(job, &own) || !lk_stamp_read(&photo->stamp, photo->path, &own))
            continue;
#pragma omp critical
        status = LK_BAD_INPUT, *err = own;
    }
    return status ? status : lk_job_check(job, err);
}

// A clock that stands still is as good as none, and some cameras always write the same fraction of a second.
static void judge_clock(lk_card *card) {
    const lk_card_photo *first = NULL;
    int stamped = 0;
    bool runs = false;
    card->tick_s = 1;
    for (int i = 0; i < card->frame_count; i++) {
        const lk_card_photo *photo = card->frames[i];
        if (photo->stamp.time_s <= 0) continue;
        if (!stamped++) first = photo;
        const double since_s = photo->stamp.time_s - first->stamp.time_s;
        runs |= since_s != 0;
        if (fabs(since_s - round(since_s)) > 1e-3) card->tick_s = 0.1;
    }
    card->timed = 2 * stamped > card->frame_count && (runs || stamped == 1);
}

// A damaged file stays with its neighbours, so that their burst is refused by its name.
static void assign_times(lk_card *card) {
    for (int pass = 0; card->timed && pass < 2; pass++)
        for (int k = 0; k < card->frame_count; k++) {
            const int i = pass ? card->frame_count - 1 - k : k;
            lk_card_photo *photo = card->frames[i];
            const lk_card_photo *beside = k ? card->frames[pass ? i + 1 : i - 1] : photo;
            if (!pass) photo->time_s = photo->stamp.time_s;
            if (photo->time_s <= 0 && beside->folder == photo->folder) photo->time_s = beside->time_s;
        }
}

static int compare_times(const void *a, const void *b) {
    const lk_card_photo *p = *(lk_card_photo *const *)a, *q = *(lk_card_photo *const *)b;
    return p->time_s != q->time_s ? (p->time_s > q->time_s) - (p->time_s < q->time_s) : (p > q) - (p < q);
}

// RAW+JPEG that was sorted into two folders, and a folder that was copied twice.
static void leave_out_twin(lk_card_photo *earlier, lk_card_photo *photo) {
    const size_t stem = (size_t)(strrchr(photo->name, '.') - photo->name) + 1;
    if (earlier->left_out || photo->left_out || earlier->folder == photo->folder ||
        strncasecmp(earlier->name, photo->name, stem) != 0)
        return;
    const lk_album_kind kind = lk_album_kind_of(photo->name), other = lk_album_kind_of(earlier->name);
    if (kind != other)
        (kind == LK_ALBUM_RAW ? earlier : photo)->left_out = true;
    else if (lk_files_are_same(earlier->path, photo->path))
        (photo->folder_size > earlier->folder_size ? earlier : photo)->left_out = true;
}

static void list_frames(lk_card *card) {
    card->frame_count = 0;
    for (int i = 0; i < card->photo_count; i++)
        if (!card->photos[i].left_out) card->frames[card->frame_count++] = &card->photos[i];
    qsort((void *)card->frames, (size_t)card->frame_count, sizeof(lk_card_photo *), compare_times);
}

lk_status lk_card_read(lk_card *out, const char *camera, const char *folder, lk_skip *skips, int skip_count,
                       const lk_job *job, lk_error *err) {
    *out = (lk_card){.camera = camera};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->photos, LK_CARD_MAX_FILES, err));
    LK_TRY(list_photos(out, folder, err));
    for (int i = 0; i < skip_count; i++) apply_skip(out, &skips[i]);
    LK_TRY(read_stamps(out, job, err));
    out->frames = (lk_card_photo **)lk_allocate((size_t)out->photo_count, sizeof(lk_card_photo *), err);
    if (!out->frames) LK_TRY(LK_NO_MEMORY);
    list_frames(out);
    judge_clock(out);
    assign_times(out);
    list_frames(out);
    for (int i = 0; out->timed && i < out->frame_count; i++)
        for (int k = lk_max_int(i - MOST_FRAMES_A_SECOND, 0); k < i; k++)
            if (out->frames[i]->time_s - out->frames[k]->time_s < 1)
                leave_out_twin(out->frames[k], out->frames[i]);
    list_frames(out);
done:
    if (status) lk_card_free(out);
    return status;
}

void lk_card_free(lk_card *card) {
    for (int i = 0; i < card->photo_count; i++) free(card->photos[i].path);
    free(card->photos);
    free((void *)card->frames);
    *card = (lk_card){0};
}
