// The program as a user meets it: help, exit statuses, messages, and what is left on disk.
#include "core/formats/scan.h"
#include "core/formats/take.h"
#include "core/image/write.h"
#include "core/json.h"
#include "core/words.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 96, LIGHTS = 6 };

static void photograph_ball(const char *path, int side, lk_vec3 toward_light) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, side, side, 1, &err), &err);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            lk_vec3 normal = {2.4f * ((float)x / (float)side - 0.5f), 2.4f * (0.5f - (float)y / (float)side),
                              0};
            normal.z = sqrtf(lk_max(1 - lk_dot(normal, normal), 0));
            if (normal.z > 0) lk_image_row(&image, 0, y)[x] = 0.7f * lk_max(lk_dot(normal, toward_light), 0);
        }
    assert_ok(lk_image_write_png(path, &image, &err), &err);
    lk_image_free(&image);
}

// A matte ball under one light at a time, in the folder NAME/take.
static test_path shoot_take(const char *name) {
    lk_rig_camera camera = {
        .name = "front", .camera = lk_camera_look_at((lk_vec3){0, 0, 1000}, (lk_vec3){0}, SIDE, SIDE, 2000)};
    lk_light lights[LIGHTS];
    lk_frame frames[LIGHTS];
    char files[LIGHTS][16];
    for (int i = 0; i < LIGHTS; i++) {
        lk_vec3 direction = lk_sphere_point(i, 8 * LIGHTS);
        lights[i] = (lk_light){lk_scale(direction, 1e5f), {1, 1, 1}};
        (void)snprintf(files[i], sizeof files[i], "%d.png", i);
        frames[i] = (lk_frame){.path = files[i], .light = LK_LIGHT_POINT, .led = i, .exposure = 1};
        photograph_ball(scratch_path("%s/take/%s", name, files[i]).text, SIDE, direction);
    }
    lk_take take = {.rig = {.camera_count = 1, .light_count = LIGHTS, .cameras = &camera, .lights = lights},
                    .frame_count = LIGHTS,
                    .frames = frames};
    lk_error err;
    assert_ok(lk_rig_write(scratch_path("%s/take/rig.json", name).text, &take.rig, &err), &err);
    assert_ok(lk_take_write(scratch_path("%s/take/take.json", name).text, &take, "rig.json", &err), &err);
    return scratch_path("%s/take", name);
}

static void assert_done(const program_outcome *ran) {
    if (ran->result.exit_status) fail_msg("exit status %d: %s", ran->result.exit_status, ran->errors);
}

static void assert_one_line_refusal(program_outcome ran, const char *file, const char *cause) {
    assert_int_equal(ran.result.exit_status, 1);
    assert_string_equal(ran.output, "");
    assert_contains(ran.errors, file);
    assert_contains(ran.errors, cause);
    assert_string_equal(strchr(ran.errors, '\n'), "\n");
}

// The options met so far, each as in "--rate=FPS".
typedef struct {
    char options[256][64], *manual;
    int count, commands;
} survey;

static void check_option(survey *met, const char *at) {
    char option[64], name[64];
    assert_int_equal(sscanf(at, "%63[^ \n]", option), 1);
    assert_int_equal(sscanf(at, "%63[-a-z]", name), 1);
    // These take more in one command than in another.
    if (lk_is_among(name, LK_NAMES("--output", "--frames", "--point", "--samples", "--shutter", "--stereo",
                                   "--usage")))
        return;
    const size_t length = strlen(name);
    for (int i = 0; i < met->count; i++)
        if (strcspn(met->options[i], "=") == length && !strncmp(met->options[i], name, length)) {
            assert_string_equal(option, met->options[i]);
            return;
        }
    if (!strstr(met->manual, name)) fail_msg("%s is not in the manual", name);
    assert_in_range(met->count, 0, sizeof met->options / sizeof *met->options - 1);
    memcpy(met->options[met->count++], option, sizeof option);
}

// `words` is the command so far, with room for another word, --help and NULL.
static void survey_help(survey *met, const char **words, int count) {
    words[count] = "--help", words[count + 1] = NULL;
    program_outcome help = program_expect(0, program_run(words));
    if (!strstr(help.output, "COMMAND [ARGUMENT...]"))
        assert_contains(help.output, "--threads"), met->commands++;
    for (char *rest = help.output, *line; (line = strsep(&rest, "\n"));) {
        char word[32];
        if (strlen(line) > 8 && strspn(line, " ") <= 6 && line[0] == ' ' && !strncmp(line + 6, "--", 2)) {
            check_option(met, line + 6);
        } else if (strspn(line, " ") == 2 && sscanf(line, " %31[a-z]", word) == 1 &&
                   strcmp(word, "or") != 0) {
            words[count] = word;
            survey_help(met, words, count + 1);
        }
    }
}

static void commands_share_their_options_and_the_manual_names_them(void **state) {
    (void)state;
    static survey met;
    glob_t pages;
    size_t size;
    FILE *manual = open_memstream(&met.manual, &size);
    assert_int_equal(glob("docs/*.md", 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        char *text = read_bytes(pages.gl_pathv[i], NULL);
        (void)fputs(text, manual), free(text);
    }
    globfree(&pages);
    assert_int_equal(fclose(manual), 0);
    survey_help(&met, (const char *[6]){TEST_PROGRAM}, 1);
    free(met.manual);
    assert_true(met.commands > 30 && met.count > 100);
    assert_contains(run_likeness("--help").output, "A sitting:\n  console ");
    assert_contains(run_likeness("--version").output, "likeness 0.");
}

static void wrong_usage_exits_with_2(void **state) {
    (void)state;
    const char *const cases[][4] = {{"Usage:"},
                                    {"unknown command", "scan"},
                                    {"name a take", "reconstruct"},
                                    {"name a take", "check"},
                                    {"-o SCAN", "reconstruct", "take"},
                                    {"one take at a time", "reconstruct", "a", "b"},
                                    {"unknown command", "Starting"},
                                    {"--map-size is \"3K\"", "export", "--map-size=3K"},
                                    {"-o FILE", "export", "scan", "--map-size=2k"},
                                    {"--fast", "reconstruct", "--fast"},
                                    {"--threads is \"0\"", "reconstruct", "--threads=0"},
                                    {"whole number", "reconstruct", "--threads=1.5"},
                                    {"--detail is \"nan\"", "reconstruct", "--detail=nan"},
                                    {"--detail is \"0,5\"", "reconstruct", "--detail", "0,5"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        program_outcome ran = run_likeness(cases[i][1], cases[i][2], cases[i][3]);
        assert_int_equal(ran.result.exit_status, 2);
        assert_string_equal(ran.output, "");
        assert_contains(ran.errors, cases[i][0]);
    }
}

static void reconstructs_for_people_and_for_scripts(void **state) {
    (void)state;
    test_path take = shoot_take("bonne prise é"), scan = scratch_path("bonne prise é/scan");
    program_outcome ran = run_likeness("reconstruct", take.text, "-o", scan.text);
    assert_done(&ran);
    assert_true(path_exists(scratch_path("bonne prise é/scan/preview.png").text));
    assert_contains(ran.output, scratch_path("bonne prise é/scan/preview.png\n").text);
    assert_string_equal(strrchr(ran.output, '/'), "/preview.png\n");
    assert_contains(ran.errors, "%");
    assert_null(strpbrk(ran.errors, "\r\033"));

    test_path rig = scratch_path("bonne prise é/moved.json");
    assert_int_equal(rename(scratch_path("bonne prise é/take/rig.json").text, rig.text), 0);
    ran = run_likeness("reconstruct", take.text, "-o", scan.text, "--json", "-q", "--threads=1",
                       "--detail=0.5", "--rig", rig.text);
    assert_done(&ran);
    assert_string_equal(ran.errors, "");
    json_t *result = json_loads(ran.output, 0, NULL);
    assert_non_null(result);
    assert_true(path_exists(json_string_value(json_object_get(result, "preview"))));
    json_decref(result);
    lk_scan written;
    lk_error err;
    assert_ok(lk_scan_read(&written, scan.text, &err), &err);
    assert_true(written.settings.detail == 0.5f && written.vertex_count > 1000);
}

static void a_bad_take_gets_one_line_and_leaves_nothing(void **state) {
    (void)state;
    test_path take = shoot_take("bad"), scan = scratch_path("bad/scan"),
              frame = scratch_path("bad/take/3.png");
    const char *const command[] = {TEST_PROGRAM, "reconstruct", take.text, "-o", scan.text, "--quiet", NULL};
    assert_one_line_refusal(run_likeness("reconstruct", take.text, "-qo", take.text), take.text,
                            "not replaced");
    assert_int_equal(truncate(frame.text, 200), 0);
    assert_one_line_refusal(program_run(command), "3.png", "cut off");
    photograph_ball(frame.text, SIDE / 2, (lk_vec3){0, 0, 1});
    assert_one_line_refusal(program_run(command), "3.png", "48x48");
    assert_int_equal(remove(frame.text), 0);
    assert_one_line_refusal(program_run(command), "3.png", "No such file");
    assert_int_equal(symlink("2.png", frame.text), 0);
    assert_one_line_refusal(program_run(command), "3.png", "listed twice");
    write_text(scratch_path("bad/take/rig.json").text, "{\"format\": ");
    assert_one_line_refusal(program_run(command), "rig.json", "not valid JSON");
    assert_int_equal(count_entries(scratch_path("bad").text), 1);
}

static void a_take_that_fails_its_check_can_be_rescued(void **state) {
    (void)state;
    test_path take = shoot_take("lost"), scan = scratch_path("lost/scan");
    program_outcome ran = run_likeness("check", take.text);
    assert_done(&ran);
    assert_contains(ran.output, "Keep it");

    assert_int_equal(remove(scratch_path("lost/take/3.png").text), 0);
    ran = run_likeness("check", take.text, "--json", "-q");
    assert_int_equal(ran.result.exit_status, 1);
    assert_contains(ran.errors, "shoot again: 1 fault\n");
    json_t *result = json_loads(ran.output, 0, NULL);
    const json_t *finding = json_array_get(json_object_get(result, "findings"), 0);
    assert_true(json_is_false(json_object_get(result, "keep")));
    assert_contains(json_string_value(json_object_get(finding, "file")), "3.png");
    assert_contains(json_string_value(json_object_get(finding, "advice")), "--drop-frame");
    json_decref(result);

    ran = run_likeness("reconstruct", take.text, "-qo", scan.text, "--drop-frame", "3.png");
    assert_done(&ran);
    assert_contains(ran.errors, "lost: camera \"front\" loses some of its single lights");
    ran = run_likeness("check", take.text, "--drop-frame=3.png", "--drop-frame=0.png", "--drop-frame=1.png",
                       "--drop-frame=2.png");
    assert_int_equal(ran.result.exit_status, 1);
    assert_contains(ran.output, "nothing here gives a surface");
}

static void a_failed_write_keeps_the_earlier_scan(void **state) {
    (void)state;
    test_path take = shoot_take("full"), scan = scratch_path("full/scan");
    program_outcome ran = run_likeness("reconstruct", take.text, "-qo", scan.text);
    assert_done(&ran);
    ran = program_run((const char *[]){"/bin/sh", "-c", "ulimit -f 8 && exec \"$@\"", "sh", TEST_PROGRAM,
                                       "reconstruct", take.text, "-qo", scan.text, "--detail=2", NULL});
    assert_one_line_refusal(ran, "full/", "File too large");
    lk_scan kept;
    lk_error err;
    assert_ok(lk_scan_read(&kept, scan.text, &err), &err);
    assert_true(kept.settings.detail == 1);
    assert_int_equal(count_entries(scratch_path("full").text), 2);
}

// The program's progress goes to a full pipe, which holds it at its first step until the signal is sent.
static void an_interrupted_run_leaves_nothing(void **state) {
    (void)state;
    test_path take = shoot_take("stop"), scan = scratch_path("stop/scan"), errors = scratch_path("pipe");
    assert_int_equal(mkfifo(errors.text, 0600), 0);
    int pipe = open(errors.text, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    assert_true(pipe >= 0);
    static char filling[1 << 20];
    assert_in_range(write(pipe, filling, sizeof filling), 1, sizeof filling);
    (void)signal(SIGINT, SIG_DFL); // a shell's background job starts with it ignored
    process running = process_start(
        (const char *[]){TEST_PROGRAM, "reconstruct", take.text, "-o", scan.text, NULL}, NULL, errors.text);
    assert_true(running.id > 0);
    for (int wait = 0; wait < 6000 && count_entries(scratch_path("stop").text) < 2; wait++)
        (void)usleep(10000);
    int entries_while_running = count_entries(scratch_path("stop").text);
    assert_int_equal(kill(running.id, SIGINT), 0);
    assert_true(read(pipe, filling, sizeof filling) > 0);
    assert_int_equal(process_wait(running).signal, SIGINT);
    assert_int_equal(close(pipe), 0);
    assert_int_equal(entries_while_running, 2);
    assert_int_equal(count_entries(scratch_path("stop").text), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_share_their_options_and_the_manual_names_them),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(reconstructs_for_people_and_for_scripts),
        cmocka_unit_test(a_bad_take_gets_one_line_and_leaves_nothing),
        cmocka_unit_test(a_take_that_fails_its_check_can_be_rescued),
        cmocka_unit_test(a_failed_write_keeps_the_earlier_scan),
        cmocka_unit_test(an_interrupted_run_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
