#include "core/image/statistics.h"
#include "tests/support/pictures.h"

static void quantiles_are_within_one_percent_at_any_scale(void **state) {
    (void)state;
    float values[101];
    const lk_image image = {101, 1, 1, values};
    for (int power = -30; power <= 30; power += 3) {
        for (int i = 0; i < 101; i++) values[i] = (float)(pow(10, power) * (1 + i * 37 % 101)); // 1 to 101
        for (int quarter = 0; quarter <= 4; quarter++)
            assert_near(lk_image_quantile(&image, NULL, 0.25f * (float)quarter) / pow(10, power) /
                            (1 + 25 * quarter),
                        1, 0.01);
    }
}

static void only_positive_values_under_the_mask_count(void **state) {
    (void)state;
    float values[] = {NAN, -5, 0, 0, 0, 2, 3, 90}, wanted[] = {1, 1, 1, 1, 1, 0, -1, 0.5f};
    const lk_image image = {4, 2, 1, values}, mask = {4, 2, 1, wanted};
    assert_near(lk_image_quantile(&image, NULL, 0.5f), 3, 0.03);
    assert_near(lk_image_quantile(&image, &mask, 0), 90, 0.9);
    wanted[7] = 0;
    assert_near(lk_image_quantile(&image, &mask, 0.5f), 0, 0);
}

static void a_tall_image_is_sampled_from_top_to_bottom(void **state) {
    (void)state;
    lk_image ramp = ramp_image(1, 3000, (float[]){1, 0, 0}, 0.5f); // 1 to 3000
    assert_near(lk_image_quantile(&ramp, NULL, 0.9f), 2700, 30);
    lk_image_free(&ramp);
}

static void selection_finds_the_value_of_each_rank(void **state) {
    (void)state;
    test_random random = {2};
    for (int count = 1; count <= 60; count++) {
        float values[60];
        for (int i = 0; i < count; i++) values[i] = (float)random_below(&random, 20);
        const float share = random_between(&random, 0, 1), found = lk_select(values, count, share);
        int below = 0, equal = 0;
        for (int i = 0; i < count; i++) below += values[i] < found, equal += values[i] == found;
        assert_between((int)(share * (float)count), below, below + equal - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selection_finds_the_value_of_each_rank),
        cmocka_unit_test(quantiles_are_within_one_percent_at_any_scale),
        cmocka_unit_test(only_positive_values_under_the_mask_count),
        cmocka_unit_test(a_tall_image_is_sampled_from_top_to_bottom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
