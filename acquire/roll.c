#include "acquire/roll.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/words.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

// Cameras count from 0001 to 9999, and begin again.
enum { COUNTER_DIGITS = 4, COUNTER_PERIOD = 9999, MOST_FILES = 4 * LK_MAX_FRAMES };

lk_status lk_roll_add(lk_roll *roll, const char *name, time_t time, lk_error *err) {
    if (roll->count == MOST_FILES)
        return lk_fail(err, LK_BAD_INPUT, "%s: more than %d files in one burst", name, MOST_FILES);
    if (roll->count == roll->capacity) {
        lk_roll_file *more;
        if (LK_ALLOCATE(more, 2 * roll->capacity + 64, err)) return LK_NO_MEMORY;
        if (roll->count) memcpy(more, roll->files, (size_t)roll->count * sizeof *more);
        free(roll->files);
        roll->files = more, roll->capacity = 2 * roll->capacity + 64;
    }
    lk_roll_file *file = &roll->files[roll->count++];
    *file = (lk_roll_file){.time = time};
    // The name comes from a device. Only plain characters of it are trusted in a path.
    for (size_t i = 0; name[i] && i + 1 < sizeof file->name; i++)
        file->name[i] = isalnum((unsigned char)name[i]) || strchr("._-", name[i]) ? name[i] : '_';
    (void)snprintf(file->stored, sizeof file->stored, "%04d-%s", roll->count, file->name);
    return LK_OK;
}

void lk_roll_free(lk_roll *roll) {
    free(roll->files);
    *roll = (lk_roll){0};
}

static int count_kind(const lk_roll *roll, lk_album_kind kind) {
    int count = 0;
    for (int i = 0; i < roll->count; i++) count += lk_album_kind_of(roll->files[i].name) == kind;
    return count;
}

static lk_album_kind frame_kind(const lk_roll *roll) {
    return count_kind(roll, LK_ALBUM_RAW) ? LK_ALBUM_RAW : LK_ALBUM_DEVELOPED;
}

int lk_roll_frames(const lk_roll *roll) { return count_kind(roll, frame_kind(roll)); }

// The last run of digits before the ending.
typedef struct {
    long long value;
    int digits;
} counter;

static counter counter_of(const char *name) {
    const char *end = lk_extension(name);
    while (end > name && !isdigit((unsigned char)end[-1])) end--;
    counter found = {0};
    for (long long place = 1; end > name && isdigit((unsigned char)end[-1]) && found.digits < 18; place *= 10)
        found.value += place * (*--end - '0'), found.digits++;
    return found;
}

typedef struct {
    long long place; // among the frames; after them for any other file
    int arrival;
    lk_roll_file file;
} placed;

static int compare_placed(const void *a, const void *b) {
    const placed *p = a, *q = b;
    return p->place != q->place ? (p->place > q->place) - (p->place < q->place) : p->arrival - q->arrival;
}

// Files come nearly in order, so each is placed by the nearer way round from the one before.
static void place_files(placed *order, const lk_roll *roll) {
    const lk_album_kind kind = frame_kind(roll);
    const placed *before = NULL;
    for (int i = 0; i < roll->count; i++) {
        order[i] = (placed){.place = LLONG_MAX, .arrival = i, .file = roll->files[i]};
        if (lk_album_kind_of(roll->files[i].name) != kind) continue;
        const counter own = counter_of(roll->files[i].name);
        long long step = before ? own.value - counter_of(before->file.name).value : 0;
        if (own.digits >= COUNTER_DIGITS && llabs(step) > COUNTER_PERIOD / 2 && llabs(step) < COUNTER_PERIOD)
            step -= step > 0 ? COUNTER_PERIOD : -COUNTER_PERIOD;
        order[i].place = (before ? before->place : 0) + step;
        before = &order[i];
    }
    qsort(order, (size_t)roll->count, sizeof *order, compare_placed);
}

// Files that pass through a camera's memory are numbered as they leave it, twins too.
static bool twin_has_number(const placed *order, int frames, int count, int after) {
    const long long number = counter_of(order[after].file.name).value + 1;
    bool found = false;
    for (int i = frames; i < count; i++) {
        const long long own = counter_of(order[i].file.name).value;
        if (own == number - 1) return false; // twins share their numbers here
        found |= own == number;
    }
    return found;
}

static lk_status check_run(const placed *order, int found, int count, const char *camera,
                           const double *releases_s, lk_error *err) {
    for (int i = 1; i < found; i++) {
        const lk_roll_file *before = &order[i - 1].file, *file = &order[i].file;
        const long long step = order[i].place - order[i - 1].place;
        if (!step)
            return lk_fail(err, LK_BAD_INPUT,
                           "camera \"%s\": %s and %s differ but have one number, so their order is unknown",
                           camera, before->name, file->name);
        if (step > 2 || (step == 2 && !twin_has_number(order, found, count, i - 1)))
            return lk_fail(err, LK_BAD_INPUT, "camera \"%s\": a file is missing between %s and %s", camera,
                           before->name, file->name);
        const double gap_s = difftime(file->time, before->time);
        if (releases_s && file->time && before->time &&
            (gap_s < -LK_ROLL_SLACK_S || gap_s > releases_s[i] - releases_s[i - 1] + LK_ROLL_SLACK_S))
            return lk_fail(err, LK_BAD_INPUT,
                           "camera \"%s\": %s and %s were shot %.0f s apart, so they are not of one burst",
                           camera, before->name, file->name, fabs(gap_s));
    }
    return LK_OK;
}

lk_status lk_roll_account(lk_roll *roll, const char *camera, int frames, const double *releases_s,
                          lk_error *err) {
    const int found = lk_roll_frames(roll);
    if (!found) return lk_fail(err, LK_BAD_INPUT, "camera \"%s\": gave none of %d frames", camera, frames);
    placed *order;
    if (LK_ALLOCATE(order, roll->count, err)) return LK_NO_MEMORY;
    place_files(order, roll);
    for (int i = 0; i < roll->count; i++) roll->files[i] = order[i].file;
    lk_status status = check_run(order, found, roll->count, camera, found == frames ? releases_s : NULL, err);
    free(order);
    if (!status && found != frames)
        status =
            lk_fail(err, LK_BAD_INPUT, "camera \"%s\": gave %d frames, %s to %s, but the sequence has %d",
                    camera, found, roll->files[0].name, roll->files[found - 1].name, frames);
    return status;
}

static lk_status rename_file(lk_roll_file *file, int number, const char *folder, lk_error *err) {
    char from[PATH_MAX], to[PATH_MAX], name[sizeof file->stored];
    (void)snprintf(name, sizeof name, "%03d%s", number, lk_extension(file->name));
    for (char *c = name; *c; c++) *c = (char)tolower((unsigned char)*c);
    if (lk_path_join(from, folder, file->stored, err) || lk_path_join(to, folder, name, err))
        return LK_BAD_INPUT;
    if (!access(to, F_OK)) return LK_OK; // a second twin keeps its name
    if (rename(from, to))
        return lk_fail(err, LK_IO_FAILED, "%s: cannot be renamed: %s", from, strerror(errno));
    memcpy(file->stored, name, sizeof name);
    return LK_OK;
}

static bool same_stem(const char *a, const char *b) {
    const size_t length = (size_t)(lk_extension(a) - a);
    return length == (size_t)(lk_extension(b) - b) && !strncasecmp(a, b, length);
}

lk_status lk_roll_number(lk_roll *roll, const char *folder, lk_error *err) {
    const int frames = lk_roll_frames(roll);
    lk_status status = LK_OK;
    for (int i = 0; !status && i < roll->count; i++) {
        int frame = i < frames ? i : 0;
        while (frame < frames && !same_stem(roll->files[frame].name, roll->files[i].name)) frame++;
        if (frame < frames) status = rename_file(&roll->files[i], frame, folder, err);
    }
    return status;
}
