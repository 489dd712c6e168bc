// Seeded takes with faults, on several stages at once. Each must be whole and rightly labelled, or refused by
// name. No photograph may be lost, no earlier take may change, and the lights must end up off.

#include "tests/acquire/stand_ins/mock.h"

#include <fts.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { FRAMES = 15, MOST_STAGES = 12, SESSION_TAKES = 16, MOST_PHOTOGRAPHS = 1024 };

#define CHANGES                                                                                              \
    "{\"shooting\": {\"frames_per_s\": 25, \"shutter\": \"1/125\", \"lag_ms\": 14, \"least_lag_ms\": "       \
    "8,"                                                                                                     \
    " \"curtain_ms\": 3, \"patience_s\": 1.5}, \"projector\": {\"delay_ms\": 20}, \"controller\": "          \
    "{\"watchdog_ms\": 1000}}"

// Those before FIRST_HARMFUL must be survived.
typedef enum {
    NONE,
    BYTES_LOST,
    BITS_FLIPPED,
    STALE,
    LATE,
    OVERTAKEN,
    ANNOUNCED_TWICE,
    HESITANT,
    REBOOT_WHILE_LOADING,
    FIRST_HARMFUL,
    REBOOT = FIRST_HARMFUL,
    TOO_LATE,
    SKIPPED,
    UNANNOUNCED,
    DOUBLED,
    STRAGGLER_FOR_LAST,
    DOUBLED_FOR_LAST,
    CAMERA_UNPLUGGED,
    CABLE_PULLED,
    LINE_DEAD,
    DISK_FULL,
    KILLED,
    INTERRUPTED,
    FAULT_COUNT
} fault;

static const struct {
    const char *name, *blamed;
} faults[FAULT_COUNT] = {{"none", NULL},
                         {"bytes lost", NULL},
                         {"bits flipped", NULL},
                         {"stale files", NULL},
                         {"late files", NULL},
                         {"a file overtaken", NULL},
                         {"a file announced twice", NULL},
                         {"a hesitant shutter", NULL},
                         {"reboot while loading", NULL},
                         {"reboot in mid-take", "controller on "},
                         {"files too late", "camera \""},
                         {"a release ignored", "camera \""},
                         {"a file never announced", "camera \""},
                         {"a doubled shot", "camera \""},
                         {"a straggler, and the last file lost", "camera \""},
                         {"a doubled shot, and the last file lost", "camera \""},
                         {"camera unplugged", "camera \""},
                         {"cable pulled", "controller on "},
                         {"line dead", "controller on "},
                         {"disk full", "File too large"},
                         {"killed", ""},
                         {"interrupted", "interrupted"}};

typedef struct {
    mock *m;
    test_random random;
    enum { FREE, ARMING, SHOOTING, RESTING } phase;
    int seed, frame, camera, first_burst;
    fault fault;
    bool struck;
    double rest_until_s;
    int tried, take_count, first_ids[SESSION_TAKES];
    bool kept[MOCK_CAMERAS][MOST_PHOTOGRAPHS];
    int unsaved; // downloads that a kill or a full disk cut short
    bool has_darks, straggling;
} trial;

static int outcomes[FAULT_COUNT][2];

static void begin(trial *t, int seed) {
    mock *m = t->m;
    t->seed = seed, t->random.state = m->random.state = 977u * (unsigned)seed + 1;
    t->fault = (fault)(seed < FAULT_COUNT ? seed : random_below(&t->random, FAULT_COUNT));
    t->frame = random_below(&t->random, FRAMES - 1), t->camera = random_below(&t->random, MOCK_CAMERAS);
    t->struck = false, t->phase = ARMING, t->tried++;
    t->first_burst = m->burst + 1 + !t->has_darks;
    // A noisy line may come on top of any other fault.
    const bool noisy = random_below(&t->random, 4) == 0;
    m->loss = t->fault == BYTES_LOST ? 0.005f : 0.001f * (float)noisy;
    m->noise = t->fault == BITS_FLIPPED ? 0.005f : 0.001f * (float)noisy;
    m->resets_on_open = random_below(&t->random, 2);
    for (body *b = m->cameras; b < m->cameras + MOCK_CAMERAS; b++) {
        b->faults = (body_faults){0};
        body_mark(b, "unplugged", false);
    }
    if (m->serial.master < 0) mock_plug(&m->serial);
    mock_begin(m, "capture", m->session.text, "smile", "--allow-flashing", "--no-check", "--quiet");
    if (t->fault == STALE) body_release(&m->cameras[t->camera], m->controller.time_s);
}

// As the take's own burst begins.
static void arm(trial *t) {
    body *b = &t->m->cameras[t->camera];
    const int id = b->last_id + 1 + t->frame, last = b->last_id + FRAMES;
    const body_faults planned[FAULT_COUNT] = {
        [LATE] = {.late = id, .late_s = 0.6},
        [OVERTAKEN] = {.overtaken = id, .late_s = 0.5},
        [ANNOUNCED_TWICE] = {.announced_twice = id},
        [HESITANT] = {.hesitant = id},
        // Some come in time for the next take to clear them, and some only in its midst.
        [TOO_LATE] = {.late = random_below(&t->random, 2) ? id : last,
                      .late_s = random_between(&t->random, 4, 9)},
        [SKIPPED] = {.skipped = id},
        [UNANNOUNCED] = {.unannounced = (int[]){id, b->last_id + 1, last}[random_below(&t->random, 3)]},
        [DOUBLED] = {.doubled = id},
        [STRAGGLER_FOR_LAST] = {.unannounced = last},
        [DOUBLED_FOR_LAST] = {.doubled = id, .unannounced = last + 1},
        [CAMERA_UNPLUGGED] = {.unplugged = id}};
    b->faults = planned[t->fault];
    if (t->fault == STRAGGLER_FOR_LAST)
        body_announce(b, b->last_id); // so that the count and the numbers are right
    t->frame += b->last_id, t->phase = SHOOTING;
}

static void strike(trial *t) {
    mock *m = t->m;
    t->struck = true;
    if (t->fault == REBOOT || t->fault == REBOOT_WHILE_LOADING) mega_reset(&m->controller, 0.2);
    if (t->fault == CABLE_PULLED) mock_unplug(&m->serial);
    if (t->fault == LINE_DEAD) m->loss = 1;
    if (t->fault == DISK_FULL)
        assert_int_equal(prlimit(m->program.id, RLIMIT_FSIZE, &(struct rlimit){3000, 3000}, NULL), 0);
    if (t->fault == KILLED || t->fault == INTERRUPTED)
        assert_int_equal(kill(m->program.id, t->fault == KILLED ? SIGKILL : SIGINT), 0);
}

static void check_nothing_is_lost(trial *t) {
    static bool found[MOCK_CAMERAS][MOST_PHOTOGRAPHS];
    memset(found, 0, sizeof found);
    FTS *tree = fts_open((char *[]){t->m->session.text, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F || entry->fts_name[0] == '.' || !strcasestr(entry->fts_name, ".dng"))
            continue;
        size_t size;
        photograph *photo = (photograph *)read_bytes(entry->fts_path, &size);
        assert_int_equal(size, PHOTOGRAPH_BYTES);
        found[photo->camera][photo->id] = true;
        free(photo);
    }
    assert_int_equal(fts_close(tree), 0);
    int unsaved = 0;
    for (int c = 0; c < MOCK_CAMERAS; c++)
        for (int id = 1; id <= t->m->cameras[c].last_id; id++) {
            if (t->kept[c][id] && !found[c][id])
                fail_msg("seed %d: photograph %d of camera %d was lost", t->seed, id, c);
            t->kept[c][id] = found[c][id];
            unsaved += !found[c][id] && body_has_sent(&t->m->cameras[c], id);
        }
    // Only the file that each camera was sending may be on its card alone.
    const bool cut_short = t->fault == KILLED || t->fault == DISK_FULL;
    assert_between(unsaved, 0, t->unsaved + (cut_short ? MOCK_CAMERAS : 0));
    t->unsaved = unsaved;
}

static const char *take_name(int index) {
    static char name[32];
    (void)snprintf(name, sizeof name, index ? "smile-%d" : "smile", index + 1);
    return name;
}

static void judge(trial *t) {
    const mock *m = t->m;
    const test_path takes = scratch_path("%s/session/takes", m->name);
    const int filed = (path_exists(takes.text) ? count_entries(takes.text) : 0) - t->take_count;
    const bool done = m->result.exit_status == 0;
    if (done) assert_int_equal(filed, 1);
    // A signal may come too late to stop the take from being filed.
    assert_between(filed, 0, done || t->fault >= KILLED ? 1 : 0);
    if (filed) {
        const int first = t->first_ids[t->take_count] = mock_check_take(m, take_name(t->take_count), FRAMES);
        assert_int_equal(first, m->cameras[0].last_id - FRAMES + 1);
        t->take_count++;
    }
    // A straggler from an earlier take may spoil this one too.
    const bool straggled = strstr(m->errors, "camera \"") &&
                           (strstr(m->errors, "gave ") || strstr(m->errors, "not of one burst") ||
                            strstr(m->errors, "is missing between")) &&
                           t->straggling;
    const char *blamed = faults[t->fault].blamed;
    if (!done && !straggled && (!blamed || !strstr(m->errors, blamed)))
        fail_msg("seed %d, %s: status %d, signal %d: %s", t->seed, faults[t->fault].name,
                 m->result.exit_status, m->result.signal, m->errors);
    if (!done && !straggled && blamed && !strcmp(blamed, "camera \""))
        assert_contains(m->errors, m->stage.cameras[t->camera].name);
    outcomes[t->fault][done]++;
    t->has_darks |= t->phase == SHOOTING;
    t->straggling = m->cameras[0].pending_count || m->cameras[1].pending_count;
    check_nothing_is_lost(t);
}

static void attend(trial *t) {
    mock *m = t->m;
    if (t->phase == RESTING) {
        if (m->controller.time_s < t->rest_until_s && (m->focus || mock_is_lit(m))) return;
        if (mock_is_lit(m)) fail_msg("seed %d, %s: the lights stayed on", t->seed, faults[t->fault].name);
        if (!m->cameras[0].shooting && !m->cameras[1].shooting) t->phase = FREE;
    } else if (!m->running) {
        judge(t);
        t->phase = RESTING,
        t->rest_until_s = m->controller.time_s + m->stage.controller.watchdog_ms / 1000.0 + 0.01;
    } else if (t->phase == ARMING) {
        if (t->fault == REBOOT_WHILE_LOADING && !t->struck && m->controller.input_size > 20) strike(t);
        if (m->burst == t->first_burst) arm(t);
    } else if (!t->struck && m->cameras[t->camera].last_id > t->frame) {
        strike(t);
    }
}

static mock *open_session(trial *t, int number) {
    char name[16];
    (void)snprintf(name, sizeof name, "stage%d", number);
    *t = (trial){.m = mock_create(name, CHANGES)};
    t->m->cameras[1].first_number = 9980 - 5 * (number % 12); // its counter soon wraps
    t->m->cameras[0].with_jpeg = number % 2;
    return t->m;
}

static void close_session(const trial *t) {
    for (int i = 0; i < t->take_count; i++)
        assert_int_equal(mock_check_take(t->m, take_name(i), FRAMES), t->first_ids[i]);
    mock_free(t->m);
}

static void every_take_is_right_or_refused_by_name(void **state) {
    (void)state;
    const bool full = getenv("LIKENESS_TEST_FULL");
    const int takes = full ? 1000 : 25, stages = full ? MOST_STAGES : 9;
    static trial trials[MOST_STAGES];
    mock *mocks[MOST_STAGES];
    for (int i = 0; i < stages; i++) mocks[i] = open_session(&trials[i], i);
    for (int next = 0, sessions = stages, busy = 1; busy;) {
        mock_pump(mocks, stages);
        busy = 0;
        for (trial *t = trials; t < trials + stages; t++) {
            if (t->phase != FREE) attend(t);
            // Looking through a long session would hold up all the controllers.
            if (t->phase == FREE && t->tried == SESSION_TAKES)
                close_session(t), mocks[t - trials] = open_session(t, sessions++);
            if (t->phase == FREE && next < takes) begin(t, next++);
            busy += t->phase != FREE;
        }
    }
    for (int i = 0; i < stages; i++) close_session(&trials[i]);
    int total = 0;
    for (int i = 0; i < FAULT_COUNT; i++) {
        print_message("%-40s %3d whole, %3d refused\n", faults[i].name, outcomes[i][1], outcomes[i][0]);
        total += outcomes[i][0] + outcomes[i][1];
    }
    assert_int_equal(total, takes);
}

int main(void) {
    (void)signal(SIGINT, SIG_DFL); // a shell's background jobs ignore it, and so would likeness

    const struct CMUnitTest tests[] = {cmocka_unit_test(every_take_is_right_or_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
