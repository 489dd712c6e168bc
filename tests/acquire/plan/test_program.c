#include "acquire/plan/program.h"
#include "tests/support/stages.h"
#include "tests/support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define BANKS "'banks'"
#define ROTATOR "'rotator', 'servo_us': [1000, 2000]"

static lk_status make(lk_program *out, const lk_stage *stage, const char *keys, lk_error *err) {
    lk_sequence sequence;
    if (strchr(keys, ':'))
        sequence = sequence_of(keys);
    else
        assert_ok(lk_sequence_read(&sequence, keys, err), err);
    lk_rig rig = rig_of(stage);
    const lk_status status = lk_program_make(out, &sequence, stage, &rig, false, err);
    lk_rig_free(&rig);
    lk_sequence_free(&sequence);
    return status;
}

// A capital stands for a parallel frame.
static void assert_steps(const char *old, const char *new, const char *sequence, const char *expected) {
    lk_stage stage = stage_with(old, new);
    lk_program program;
    lk_error err;
    char found[64] = "";
    assert_ok(make(&program, &stage, sequence, &err), &err);
    for (int i = 0; i < program.step_count; i++) {
        const lk_step *step = &program.steps[i];
        const bool parallel = step->frame.polarization == LK_PARALLEL,
                   banked = lk_stage_bank_count(&stage) > 1;
        found[i] = (parallel ? "FXYZXYZPCWSD" : "fxyzxyzpcwsd")[step->frame.light];
        assert_int_equal(step->parallel, parallel && !banked);
        assert_int_equal(step->drives[LK_BANK_PARALLEL] != NULL, parallel && banked);
        assert_int_equal(step->frame.polarization == LK_UNPOLARIZED,
                         stage.polarizers.switching == LK_SWITCH_NONE);
    }
    assert_string_equal(found, expected);
    lk_program_free(&program);
    lk_stage_free(&stage);
}

static void each_stage_shoots_what_it_can(void **state) {
    (void)state;
    assert_steps("", "", "face", "fFxXyYzZpPwssss");
    assert_steps(BANKS, "'shutter'", "face", "fFxXyYzZpPwssss");
    assert_steps(BANKS, ROTATOR, "face", "fxyzpwssssFXYZP");
    assert_steps(BANKS, "'fixed'", "face", "fxyzpwssss");
    assert_steps(BANKS, "'none'", "face-grey-fringes", "fxyzpwssssssssssss");
    assert_steps("'projector'", "'notes'", "face", "fFxXyYzZpP");
    assert_steps("", "", "'fringes': 'gray-code', 'frames': [{'light': 'fringe'}]",
                 "ssssssssssss"); // 64 is six bits
    assert_steps("", "",
                 "'frames': [{'light': 'full', 'exposure': 50}, {'light': 'full', 'exposure': 90}, {'light': "
                 "'dark'}, {'light': 'dark'}]",
                 "fdd");
}

static void pace_and_heat_follow_from_the_frames(void **state) {
    (void)state;
    lk_stage stage = stage_with("", "");
    lk_program program, darks;
    lk_error err;
    assert_ok(make(&program, &stage, "face", &err), &err);
    assert_true(lk_program_flashes(&program));
    assert_near(lk_program_duration_s(&program), 3, 1e-6);
    assert_ok(lk_program_darks(&darks, &program, &err), &err);
    assert_int_equal(darks.step_count, 4); // two polarisations, two exposures
    lk_program_free(&darks), lk_program_free(&program);
    assert_ok(make(&program, &stage,
                   "'repeat': 3, 'interval_s': 4, 'frames_per_s': 2, 'frames': [{'light': 'full', "
                   "'exposure': 2}, {'light': 'dark'}]",
                   &err),
              &err);
    assert_false(lk_program_flashes(&program));
    assert_near(lk_program_duration_s(&program), 4 * 0.5 + 2 * 4, 1e-6);
    assert_near(lk_program_heat_s(&program, stage.light_count), 0.1 * (0.5 + 2 * 4), 1e-6);
    assert_ok(lk_program_darks(&darks, &program, &err), &err);
    assert_int_equal(darks.step_count, 0);
    lk_program_free(&darks), lk_program_free(&program);
    lk_stage_free(&stage);
}

static void what_cannot_be_shot_is_named(void **state) {
    (void)state;
    static const struct {
        const char *old, *new, *keys, *cause;
    } cases[] = {
        {"", "", "'frames': [{'light': 'full'}, {'light': 'point', 'led': 42}]",
         "frames[1]: asks for light 42, but the stage's are 0 to 41"},
        {"", "", "'frames': [{'light': 'custom', 'levels': [1, 1]}]",
         "has 2 levels, but the stage has 42 lights"},
        {"'projector'", "'notes'", "'frames': [{'light': 'fringe'}]", "needs a projector"},
        {"", "", "'repeat': 20000, 'frames': [{'light': 'full'}]",
         "20000 times over, but a take of it holds"},
        {"", "", "'repeat': 60, 'frames': [{'light': 'point', 'led': 0, 'exposure': 20}]",
         "as 12 s at full drive"},
        {"'limits'", "'dmx': {'port': 'unused'}, 'limits'", "'frames': [{'light': 'x', 'exposure': 0.01}]",
         "too dim"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_stage stage = stage_with(cases[i].old, cases[i].new);
        lk_program program;
        lk_error err;
        assert_fails(make(&program, &stage, cases[i].keys, &err), LK_BAD_INPUT, &err, "sequence.json",
                     cases[i].cause);
        lk_stage_free(&stage);
    }
}

static void assert_within_limits(const lk_program *program, const lk_stage *stage, int seed) {
    for (const lk_step *step = program->steps; step < program->steps + program->step_count; step++) {
        double total = 0, most = 0;
        for (int bank = 0; bank < LK_BANK_COUNT; bank++)
            for (int i = 0; step->drives[bank] && i < stage->light_count; i++) {
                assert_between(step->drives[bank][i], 0, 2);
                total += step->drives[bank][i], most = fmax(most, step->drives[bank][i]);
            }
        if (total > stage->limits.total * 1.00001 || most > stage->limits.most * 1.00001)
            fail_msg("seed %d, step %td: %g of %g in all, %g of %g in one", seed, step - program->steps,
                     total, stage->limits.total, most, stage->limits.most);
        assert_between(step->frame.exposure, 1e-6, 1000);
    }
}

static void every_shipped_sequence_suits_every_kind_of_stage(void **state) {
    (void)state;
    static const char *const kinds[][2] = {
        {"", ""},
        {BANKS, "'none'"},
        {BANKS, "'fixed'"},
        {BANKS, "'shutter'"},
        {BANKS, ROTATOR},
        {"'projector'", "'notes'"},
        {"48}", "48, 'triggered': true, 'on_its_side': true}"},
        {"'limits': {'brightness': 0.05",
         "'dmx': {'port': 'unused', 'bits': 16}, 'limits': {'brightness': 0.05"},
        {"'geodesic': 2", "'geodesic': 4"}};
    glob_t files;
    assert_int_equal(glob("data/sequences/*.json", 0, NULL, &files), 0);
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        lk_stage stage = stage_with(kinds[k][0], kinds[k][1]);
        for (size_t f = 0; f < files.gl_pathc; f++) {
            lk_program program;
            lk_error err;
            assert_ok(make(&program, &stage, files.gl_pathv[f], &err), &err);
            assert_within_limits(&program, &stage, (int)k);
            lk_program_free(&program);
        }
        lk_stage_free(&stage);
    }
    globfree(&files);
}

// Each light gives its drive to the power of `bend`, between the points measured.
static void spoil_rig(lk_rig *rig, test_random *random) {
    const float bend = random_between(random, 0.6f, 1.8f);
    for (int i = 0; i < rig->light_count; i++) {
        const float gain = i && !random_below(random, 15) ? 0.02f : expf(0.3f * random_normal(random));
        for (int c = 0; c < 3; c++) rig->lights[i].intensity[c] = gain;
        lk_light_drive *drive = &rig->drives[i];
        *drive = (lk_light_drive){.response_count = 6, .parallel_gain = random_between(random, 0.6f, 1.4f)};
        for (int k = 0; k < 6; k++)
            drive->response[k][0] = ldexpf(1, k - 6), drive->response[k][1] = powf(ldexpf(1, k - 6), bend);
    }
}

static double output_of(const lk_light_drive *light, int bank, double drive) {
    double x = 0, y = 0;
    for (int k = 0;; k++) {
        const double next_x = k < light->response_count ? light->response[k][0] : 1,
                     next_y = k < light->response_count ? light->response[k][1] : 1;
        if (drive <= next_x || k == light->response_count)
            return (bank ? light->parallel_gain : 1) * (y + (next_y - y) * (drive - x) / (next_x - x));
        x = next_x, y = next_y;
    }
}

static void assert_labels_are_true(const lk_program *program, const lk_stage *stage, const lk_rig *rig) {
    for (const lk_step *step = program->steps; step < program->steps + program->step_count; step++)
        for (int i = 0; i < stage->light_count; i++) {
            double given = 0;
            for (int bank = 0; bank < LK_BANK_COUNT; bank++)
                if (step->drives[bank]) given += output_of(&rig->drives[i], bank, step->drives[bank][i]);
            assert_near(given, stage->limits.brightness * step->frame.exposure * step->frame.levels[i], 1e-5);
        }
}

static void no_rig_takes_a_frame_past_the_limits(void **state) {
    (void)state;
    lk_stage stage = stage_with("", "");
    lk_rig rig = rig_of(&stage);
    lk_sequence sequence = sequence_of(
        "'frames': [{'light': 'full', 'polarization': 'both'}, {'light': 'x', 'polarization': 'none'},"
        " {'light': 'z', 'half': true, 'polarization': 'parallel'}, {'light': 'point', 'led': 'front', "
        "'polarization': 'both'}]");
    for (int seed = 1; seed <= (getenv("LIKENESS_TEST_FULL") ? 20000 : 300); seed++) {
        test_random random = {(uint64_t)seed};
        spoil_rig(&rig, &random);
        stage.polarizers.switching = random_below(&random, 3) ? LK_SWITCH_BANKS : LK_SWITCH_SHUTTER;
        stage.limits.most = random_between(&random, 0.2f, 1),
        stage.limits.total = random_between(&random, 0.5f, 20);
        stage.limits.brightness = stage.limits.most * random_between(&random, 0.02f, 1);
        for (int i = 0; i < sequence.item_count; i++)
            sequence.items[i].exposure = expf(random_between(&random, -2, 4));
        lk_program program;
        lk_error err;
        assert_ok(lk_program_make(&program, &sequence, &stage, &rig, false, &err), &err);
        assert_within_limits(&program, &stage, seed);
        assert_labels_are_true(&program, &stage, &rig);
        lk_program_free(&program);
    }
    lk_sequence_free(&sequence);
    lk_rig_free(&rig);
    lk_stage_free(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_stage_shoots_what_it_can),
                                       cmocka_unit_test(pace_and_heat_follow_from_the_frames),
                                       cmocka_unit_test(what_cannot_be_shot_is_named),
                                       cmocka_unit_test(every_shipped_sequence_suits_every_kind_of_stage),
                                       cmocka_unit_test(no_rig_takes_a_frame_past_the_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
