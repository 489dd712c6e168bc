#include "tests/bench/table.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// A bound of 0 is no bound.
typedef struct {
    const char *set, *figure;
    double least, most;
    double quoted; // the published method's figure on a real capture, which the baseline cannot run on
} row;

static const row rows[] = {
    {"still", "surface_mm", .most = 0.009},
    {"still", "surface_p99_mm", .most = 0.06},
    {"still", "detail_error", .most = 0.46},
    {"still", "specular_normal_deg", .most = 2.0},
    {"still", "albedo_error", .most = 0.018},
    {"still", "specular_error", .most = 0.04},
    {"still", "albedo_scale", .least = 0.97, .most = 1.03},
    {"still", "coverage", .least = 0.995},
    {"still", "stray", .most = 0.0005},
    {"still", .figure = "wall_s"},
    {"still", .figure = "times_faster"},
    {"still", "draft_surface_mm", .most = 0.2},
    {"still", "draft_coverage", .least = 0.95},
    {"live", "surface_mm", .most = 0.06},
    {"live", "surface_p99_mm", .most = 0.18},
    {"live", "detail_error", .most = 0.54},
    {"live", "specular_normal_deg", .most = 2.5},
    {"live", "albedo_error", .most = 0.024},
    {"live", "specular_error", .most = 0.05},
    {"live", "albedo_scale", .least = 0.97, .most = 1.03},
    {"live", "coverage", .least = 0.99},
    {"live", "stray", .most = 0.0005},
    {"live", .figure = "wall_s"},
    {"live", .figure = "times_faster"},
    {"dark", "surface_mm", .most = 0.014},
    {"dark", "surface_p99_mm", .most = 0.07},
    {"dark", "detail_error", .most = 0.5},
    {"dark", "specular_normal_deg", .most = 2.2},
    {"dark", "albedo_error", .most = 0.028},
    {"dark", "specular_error", .most = 0.05},
    {"dark", "albedo_scale", .least = 0.97, .most = 1.03},
    {"dark", "coverage", .least = 0.99},
    {"dark", "stray", .most = 0.0005},
    {"dark", .figure = "wall_s"},
    {"dark", .figure = "times_faster"},
    {"full", .figure = "wall_s"},
    {"full", "times_faster", .least = 5},
    {"full", "peak_gb", .most = 2},
    {"full", "check_times_faster", .least = 15},
    {"full", "draft_times_faster", .least = 15},
    {"large", .figure = "wall_s"},
    {"large", .figure = "peak_gb"},
    {"large", "time_per_pixel_vs_full", .most = 1},
    {"large", "memory_per_pixel_vs_full", .most = 1},
    {"olat-diligent-cat", "normal_deg", .most = 4.8, .quoted = 8.4},
    {"olat-diligent-reading", "normal_deg", .most = 12.0, .quoted = 19.9},
    {"stereo-graycode-bag", "flat_mm", .most = 0.25, .quoted = 0.27},
    {"stereo-graycode-bag", "coverage", .least = 0.95},
    {"stereo-graycode-bag", "median_mm", .most = 1.0},
    {"stereo-graycode-bag", "gross", .most = 0.02},
    {"calib-opencv", "shots", .least = 13},
    {"calib-opencv", "rms_px", .most = 0.2},
    {"calib-opencv", "baseline_mm", .least = 82.7, .most = 83.7},
    {"calib-opencv", .figure = "wall_s"},
    {"calib-opencv", "times_faster", .least = 2},
    {"calib-opencv", .figure = "times_faster_than_tuned"},
    {"calib-opencv", .figure = "peak_gb"},
    {"calib-opencv", .figure = "memory_vs_opencv"},
    {"calib-24mp", "shots", .least = 13},
    {"calib-24mp", .figure = "rms_px"},
    {"calib-24mp", "baseline_mm", .least = 79.984, .most = 80.016},
    {"calib-24mp", .figure = "wall_s"},
    {"calib-24mp", "times_faster", .least = 2},
    {"calib-24mp", .figure = "times_faster_than_tuned"},
    {"calib-24mp", .figure = "peak_gb"},
    {"calib-24mp", .figure = "memory_vs_opencv"},
    {"render-photograph", "render_error", .most = 0.05},
    {"render-photograph", .figure = "render_error_hybrid"},
    {"render-photograph", .figure = "render_error_lambert"},
    {"render-noise", .figure = "samples"},
    {"render-noise", .figure = "noise"},
    {"render-noise", "brightness_vs_cycles", .least = 0.85, .most = 1.15},
    {"render-noise", .figure = "wall_s"},
    {"render-noise", .figure = "processor_s"},
    {"render-noise", .figure = "peak_gb"},
    {"render-noise", "times_faster", .least = 2},
    {"render-pair", .figure = "samples"},
    {"render-pair", .figure = "noise"},
    {"render-pair", "brightness_vs_cycles", .least = 0.85, .most = 1.15},
    {"render-pair", .figure = "wall_s"},
    {"render-pair", .figure = "processor_s"},
    {"render-pair", .figure = "peak_gb"},
    {"render-pair", "times_faster", .least = 10},
    {"render-pair", .figure = "samples_at_same_noise"},
    {"render-pair", .figure = "faster_at_same_noise"},
    {"comp", "over_none_faster", .least = 1},
    {"comp", "over_zip_faster", .least = 1},
    {"comp", "over_piz_faster", .least = 1},
    {"comp", "premultiply_none_faster", .least = 1},
    {"comp", "premultiply_zip_faster", .least = 1},
    {"comp", "premultiply_piz_faster", .least = 1},
    {"comp", "resize_none_faster", .least = 1},
    {"comp", "resize_zip_faster", .least = 1},
    {"comp", "resize_piz_faster", .least = 1},
    {"comp", .figure = "peak_gb"},
    {"comp", "peak_40_frames_vs_2", .most = 1.05},
    {"commands", "steepest_time", .most = 1.5},
    {"commands", "steepest_memory", .most = 1},
    {"set", "merged_coverage", .least = 0.98},
    {"set", "merged_surface_mm", .most = 0.03},
    {"set", "merged_detail_error", .most = 0.6},
    {"set", "merged_stray", .most = 0.002},
    {"set", .figure = "merge_wall_s"},
    {"set", .figure = "merge_peak_gb"},
    {"set", .figure = "merge_processor_s"},
    {"set", .figure = "merge_processor_ratio"},
    {"set", "merge_vs_reconstruct", .most = 1},
    {"set", "neutral_coverage", .least = 0.95},
    {"set", "neutral_surface_mm", .most = 0.2},
    {"set", "smirk_moving_mm", .most = 0.15},
    {"set", "smirk_still_mm", .most = 0.05},
    {"set", "brows_moving_mm", .most = 0.15},
    {"set", "brows_still_mm", .most = 0.05},
    {"set", .figure = "actor_wall_s"},
    {"set", .figure = "actor_peak_gb"},
    {"set", "expression_vs_reconstruct", .most = 2},
    {"set", "memory_five_vs_one", .most = 1.1},
    {"set-drift", "merged_coverage", .least = 0.96},
    {"set-drift", "merged_surface_mm", .most = 0.06},
    {"set-drift", "merged_detail_error", .most = 1.2},
    {"set-drift", "merged_stray", .most = 0.004},
    {"set-drift", "neutral_coverage", .least = 0.9},
    {"set-drift", "neutral_surface_mm", .most = 0.4},
    {"set-drift", "smirk_moving_mm", .most = 0.3},
    {"set-drift", "smirk_still_mm", .most = 0.1},
    {"set-drift", "brows_moving_mm", .most = 0.3},
    {"set-drift", "brows_still_mm", .most = 0.1},
    {"set-drift", .figure = "merge_wall_s"},
    {"set-drift", .figure = "merge_peak_gb"},
    {"set-drift", .figure = "merge_processor_s"},
    {"set-drift", .figure = "merge_processor_ratio"},
    {"set-drift", "merge_vs_reconstruct", .most = 1},
};

#define ROW_FORMAT "| %-21s | %-24s | %-14s | %-8s | %-16s | %-3s |\n"

void print_heading(void) {
    printf(ROW_FORMAT, "Input", "Figure", "Published", "likeness", "Limit", "Met");
    printf(ROW_FORMAT, "---", "---", "---", "---", "---", "---");
}

static double figure_of(const json_t *figures, const char *name) {
    const json_t *value = json_object_get(figures, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_row(tally *count, const row *wanted, double ours, double published) {
    char theirs_text[32] = "", ours_text[32] = "failed", limit[48] = "";
    if (wanted->quoted > 0) (void)snprintf(theirs_text, sizeof theirs_text, "%g (quoted)", wanted->quoted);
    if (!isnan(published)) (void)snprintf(theirs_text, sizeof theirs_text, "%.4g", published);
    if (!isnan(ours)) (void)snprintf(ours_text, sizeof ours_text, "%.4g", ours);
    bool has_least = wanted->least > 0, has_most = wanted->most > 0;
    if (has_least && has_most)
        (void)snprintf(limit, sizeof limit, "%g to %g", wanted->least, wanted->most);
    else if (has_least)
        (void)snprintf(limit, sizeof limit, "at least %g", wanted->least);
    else if (has_most)
        (void)snprintf(limit, sizeof limit, "at most %g", wanted->most);
    const char *verdict = "";
    if (has_least || has_most) {
        bool met = ours >= wanted->least && (!has_most || ours <= wanted->most);
        verdict = met ? "yes" : "NO";
        count->met += met;
        count->missed += !met;
    }
    printf(ROW_FORMAT, wanted->set, wanted->figure, theirs_text, ours_text, limit, verdict);
}

void print_rows(tally *count, const char *set, const json_t *ours, const json_t *published) {
    for (const row *r = rows; r < rows + sizeof rows / sizeof *rows; r++)
        if (!strcmp(r->set, set))
            print_row(count, r, figure_of(ours, r->figure), figure_of(published, r->figure));
}
