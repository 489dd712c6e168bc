#include "calib/lights/gains.h"

#include "core/geometry/placement.h"
#include "core/image/statistics.h"

enum { ROUNDS = 4, FILTERS = LK_PARALLEL + 1 };

// A gain that is less sure than this does more harm than its absence, unless it is far from 1.
#define MOST_UNCERTAINTY 0.035f

// What a camera reads, behind one filter, for an LED of gain 1.
typedef struct {
    lk_vec3 color;
    float grey;
} sensitivity;

typedef struct {
    const lk_ball_survey *survey;
    const lk_reading *readings;
    const lk_response *response;
    sensitivity scales[LK_MAX_CAMERAS][FILTERS];
} evidence;

static lk_reading straightened(const evidence *all, int s) {
    const lk_ball_shot *shot = &all->survey->shots[s];
    const lk_reading own = all->readings[s];
    const float scale = 1 / lk_response_gain(all->response, shot->led / LK_BANKS, shot->strength);
    return (lk_reading){lk_scale(own.color, scale), own.grey * scale, own.noise * scale, own.doubt};
}

// The median of what it reads of the LEDs, over their gains if those are known.
static sensitivity fit_scale(const evidence *all, const lk_led_gain *gains, int view,
                             lk_polarization filter) {
    const lk_ball_survey *survey = all->survey;
    float ratios[4][LK_MAX_LEDS];
    int count = 0;
    for (int led = 0; led < LK_BANKS * survey->light_count; led++) {
        if (gains && !(gains[led].measured && gains[led].grey > LK_WEAK_GAIN)) continue;
        lk_reading best = {.noise = FLT_MAX};
        for (int s = survey->starts[led]; s < survey->starts[led + 1]; s++) {
            const lk_reading own = straightened(all, s);
            if (survey->shots[s].view == view && survey->shots[s].polarization == filter && own.noise > 0 &&
                own.noise < best.noise)
                best = own;
        }
        if (best.grey < 5 * best.noise) continue;
        const lk_vec3 color = gains ? lk_over(best.color, gains[led].color) : best.color;
        ratios[0][count] = color.x, ratios[1][count] = color.y, ratios[2][count] = color.z;
        ratios[3][count++] = gains ? best.grey / gains[led].grey : best.grey;
    }
    return (sensitivity){{lk_select(ratios[0], count, 0.5f), lk_select(ratios[1], count, 0.5f),
                          lk_select(ratios[2], count, 0.5f)},
                         lk_select(ratios[3], count, 0.5f)};
}

// Noise averages out over the readings; the ball's own faults do not.
static lk_led_gain fit_gain(const evidence *all, int led) {
    lk_led_gain gain = {0};
    float total = 0, noise = 0, doubt = 0;
    for (int s = all->survey->starts[led]; s < all->survey->starts[led + 1]; s++) {
        const lk_ball_shot *shot = &all->survey->shots[s];
        const sensitivity scale = all->scales[shot->view][shot->polarization];
        const lk_reading own = straightened(all, s);
        if (own.noise == 0 || !(lk_min(scale.color.x, lk_min(scale.color.y, scale.color.z)) > 0)) continue;
        const float variance = lk_square(own.noise / scale.grey),
                    weight = 1 / (variance + lk_square(own.doubt));
        gain.color = lk_add_scaled(gain.color, lk_over(own.color, scale.color), weight);
        gain.grey += weight * own.grey / scale.grey;
        total += weight, noise += weight * weight * variance, doubt += weight * own.doubt;
    }
    if (total == 0) return gain;
    gain.color = lk_scale(gain.color, 1 / total), gain.grey /= total;
    gain.uncertainty = hypotf(sqrtf(noise), doubt * gain.grey) / total;
    gain.measured = gain.uncertainty < MOST_UNCERTAINTY ||
                    (gain.uncertainty < 0.1f && gain.grey < LK_WEAK_GAIN - 2 * gain.uncertainty);
    return gain;
}

static void normalize(lk_led_gain *gains, int lights, int bank) {
    sensitivity sum = {0};
    float count = 0;
    for (int led = bank; led < LK_BANKS * lights; led += LK_BANKS)
        if (gains[led].measured && gains[led].grey > LK_WEAK_GAIN)
            sum.color = lk_add(sum.color, gains[led].color), sum.grey += gains[led].grey, count++;
    for (int led = bank; count > 0 && led < LK_BANKS * lights; led += LK_BANKS)
        gains[led].color = lk_scale(lk_over(gains[led].color, sum.color), count),
        gains[led].grey *= count / sum.grey;
}

void lk_gains_fit(lk_led_gain *gains, const lk_ball_survey *survey, const lk_reading *readings,
                  const lk_response *response) {
    evidence all = {survey, readings, response, {{{{0, 0, 0}, 0}}}};
    for (int round = 0; round < ROUNDS; round++) {
        for (int v = 0; v < survey->set.count; v++)
            for (int filter = 0; filter < FILTERS; filter++)
                all.scales[v][filter] = fit_scale(&all, round ? gains : NULL, v, (lk_polarization)filter);
        for (int led = 0; led < LK_BANKS * survey->light_count; led++) gains[led] = fit_gain(&all, led);
        for (int bank = 0; bank < LK_BANKS; bank++) normalize(gains, survey->light_count, bank);
    }
}
