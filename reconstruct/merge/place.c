#include "reconstruct/merge/place.h"

#include "core/image/depth_mesh.h"
#include "core/image/photo.h"
#include "core/memory.h"
#include "reconstruct/merge/guess.h"
#include "reconstruct/merge/judge.h"
#include "reconstruct/merge/warp.h"

// A rough pose is worth a closer look if it lays this share of the scan on the others.
static const float least_lying = 0.05f;

enum { MOST_CANDIDATES = 2 * LK_MOST_GUESSES };

typedef struct {
    lk_pose pose;
    float promise; // 0 once it has been tried
} candidate;

typedef struct {
    candidate candidates[MOST_CANDIDATES];
    lk_match best; // of the failed ones
} search;

lk_camera lk_member_camera(const lk_member *member, const lk_camera *own) {
    lk_camera moved = *own;
    lk_pose_set_camera(&moved,
                       lk_pose_compose(lk_pose_of_camera(own), lk_pose_inverse(member->first_from_own)));
    return moved;
}

static lk_status warp_image(lk_image *image, const lk_outline *outline, const lk_camera *camera, int bin,
                            float step_limit, const lk_job *job, lk_error *err) {
    lk_image shift_px = {0}, before = *image;
    lk_status status;
    LK_TRY(lk_image_create(image, before.width, before.height, 1, err));
    LK_TRY(lk_bend_shifts(&shift_px, outline, camera, bin, err));
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int top = 0; top < image->height; top += LK_TILE_HEIGHT) {
        const lk_image rows = {image->width, lk_min_int(LK_TILE_HEIGHT, image->height - top), 1,
                               lk_image_row(image, 0, top)};
        lk_warp_rows(&rows, top, &before, &shift_px, step_limit);
    }
done:
    lk_image_free(&before);
    lk_image_free(&shift_px);
    return status;
}

static lk_status bend_sheet(lk_skin_sheet *sheet, const lk_outline *outline, const lk_camera *camera, int bin,
                            const lk_job *job, lk_error *err) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < sheet->depth_mm.height; y++) {
        float *z = lk_image_row(&sheet->depth_mm, 0, y);
        for (int x = 0; x < sheet->depth_mm.width; x++)
            if (z[x] > 0)
                z[x] += lk_dot(lk_outline_bend_mm(outline, (float)x, (float)y, bin), sheet->lens.forward);
    }
    const float step_limit = 1.5f * LK_STEEPEST_SLOPE / (float)sheet->camera.focal_px[0];
    const lk_status status = warp_image(&sheet->depth_mm, outline, camera, bin, step_limit, job, err);
    return status ? status : warp_image(&sheet->texture, outline, camera, bin * sheet->bin, 0, job, err);
}

static lk_status place_sheet(lk_skin_sheet *sheet, const lk_member *member, const lk_job *job,
                             lk_error *err) {
    const lk_camera *camera = &member->scan.views[sheet->view].camera;
    const lk_outline *outline = &member->outlines[sheet->view];
    const int bin = (int)lround(camera->focal_px[0] / sheet->camera.focal_px[0]);
    lk_clear_dropped(&sheet->depth_mm, 0, outline, bin);
    const lk_status status = member->bent ? bend_sheet(sheet, outline, camera, bin, job, err) : LK_OK;
    const lk_camera moved = lk_member_camera(member, camera),
                    look = lk_camera_binned(&moved, sheet->look_bin);
    sheet->camera = lk_camera_binned(&moved, bin), sheet->look_lens = lk_camera_lens(&look);
    return status ? status : lk_skin_sheet_update(sheet, job, err);
}

static lk_status place_member(lk_member *member, const lk_bend *bend, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    member->first_from_own = bend->placed_from_own, member->placed = true;
    for (int v = 0; v < member->scan.view_count; v++) {
        lk_image_free(&member->outlines[v].fate);
        if (member->bent || member->report.left_out > 0)
            LK_TRY(lk_bend_outline(&member->outlines[v], &member->scan.views[v].camera, bend, job, err));
    }
    for (int s = 0; s < member->sheet_count; s++) LK_TRY(place_sheet(&member->sheets[s], member, job, err));
    for (lk_sample *s = member->samples; s < member->samples + member->sample_count; s++) {
        s->position_mm = lk_pose_point(&member->first_from_own, s->position_mm);
        s->normal = lk_pose_direction(&member->first_from_own, s->normal);
    }
done:
    return status;
}

static bool same_pose(const lk_pose *a, const lk_pose *b, const lk_member *member) {
    for (int i = 0; i < member->sample_count; i += member->sample_count / 8) {
        const lk_vec3 point_mm = member->samples[i].position_mm;
        if (lk_length(lk_sub(lk_pose_point(a, point_mm), lk_pose_point(b, point_mm))) > member->spacing_mm)
            return false;
    }
    return true;
}

// It takes the place of the same pose, or else of the least promising, if that is less so.
static void add_candidate(search *s, candidate new, const lk_member *member) {
    candidate *slot = s->candidates;
    for (candidate *c = s->candidates; c < s->candidates + MOST_CANDIDATES; c++) {
        if (c->promise > 0 && same_pose(&c->pose, &new.pose, member)) {
            slot = c;
            break;
        }
        if (c->promise < slot->promise) slot = c;
    }
    if (new.promise > slot->promise) *slot = new;
}

static lk_status find_candidates(search *s, const lk_member *member, const lk_placed *placed,
                                 const lk_job *job, lk_error *err) {
    lk_pose guesses[LK_MOST_GUESSES];
    float lying[LK_MOST_GUESSES];
    int count;
    const lk_status status =
        lk_guess_poses(guesses, &count, member, placed->members[placed->count - 1], job, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int g = 0; g < count; g++) lying[g] = lk_settle_roughly(&guesses[g], member, placed);
    for (int g = 0; g < count; g++) {
        // Shoulders may overlap more than the head does, but they turn less.
        const float turned = lk_smoothstep(0.05f, 0.45f, (float)lk_pose_angle_rad(&guesses[g]));
        if (lying[g] >= least_lying)
            add_candidate(s, (candidate){guesses[g], lying[g] * lk_mix(0.4f, 1, turned)}, member);
    }
    return LK_OK;
}

// No two takes of a living sitter put a camera within a fraction of a cell of the same place.
static const lk_member *find_repeated(const lk_member *member, const lk_placed *placed) {
    for (int m = 0; m < placed->count; m++)
        for (const lk_skin_sheet *sheet = placed->members[m]->sheets;
             sheet < placed->members[m]->sheets + placed->members[m]->sheet_count; sheet++) {
            const lk_lens *own = &member->sheets[0].lens;
            if (lk_length(lk_sub(sheet->lens.eye_mm, own->eye_mm)) < member->cell_mm &&
                member->report.residual_mm < 0.01f * member->cell_mm)
                return placed->members[m];
        }
    return NULL;
}

static lk_status try_candidate(search *s, candidate *c, lk_member *member, const lk_placed *placed,
                               const lk_job *job, lk_error *err) {
    lk_alignment alignment;
    lk_match match;
    lk_status status;
    c->promise = 0;
    LK_TRY(lk_align(&alignment, member, placed, c->pose, job, err));
    LK_TRY(lk_judge_match(&match, &alignment, member, placed, job, err));
    if (match.kind > s->best.kind) s->best = match;
    if (match.kind != LK_MATCH_SOUND) goto done;
    LK_TRY(place_member(member, &alignment.bend, job, err));
    const lk_member *repeated = find_repeated(member, placed);
    if (repeated)
        status = lk_fail(err, LK_BAD_INPUT, "%s: shows the same take as %s; give each take once",
                         member->path, repeated->path);
done:
    lk_alignment_free(&alignment);
    return status;
}

static lk_status refuse(const lk_member *member, lk_match best, const lk_placed *placed, lk_error *err) {
    const char *first = placed->members[0]->path,
               *others = placed->count > 1 ? " and the scans that join it" : "";
    if (best.kind == LK_MATCH_OTHER_EXPRESSION)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has another expression than %s%s: %.0f%% of the face differs; merge only takes "
                       "of one expression",
                       member->path, first, others, 100 * best.changed);
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: %s %s%s: it shows another face, or is turned too far; add a take that lies between them",
        member->path,
        best.kind == LK_MATCH_BODY_ALONE ? "matches only below the head of" : "has no skin in common with",
        first, others);
}

// Places one more.
static lk_status place_next(lk_placed *placed, lk_member *members, search *searches, int count,
                            const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int m = 0; m < count; m++)
        if (!members[m].placed) LK_TRY(find_candidates(&searches[m], &members[m], placed, job, err));
    for (;;) {
        candidate *best = NULL;
        int owner = -1, worst = -1;
        for (int m = 0; m < count; m++) {
            if (members[m].placed) continue;
            if (worst < 0 || searches[m].best.kind > searches[worst].best.kind) worst = m;
            for (candidate *c = searches[m].candidates; c < searches[m].candidates + MOST_CANDIDATES; c++)
                if (c->promise > (best ? best->promise : 0)) best = c, owner = m;
        }
        if (!best) return refuse(&members[worst], searches[worst].best, placed, err);
        LK_TRY(try_candidate(&searches[owner], best, &members[owner], placed, job, err));
        if (!members[owner].placed) continue;
        placed->members[placed->count++] = &members[owner];
        break;
    }
done:
    return status;
}

lk_status lk_members_place(lk_member *members, int count, const lk_job *job, lk_error *err) {
    lk_placed placed = {1, {members}};
    search *searches;
    lk_status status;
    members[0].placed = true;
    LK_TRY(LK_ALLOCATE(searches, count, err));
    while (placed.count < count) {
        LK_TRY(lk_job_step(job, "Aligning the scans", 0.2 + 0.3 * (placed.count - 1) / (count - 1), err));
        LK_TRY(place_next(&placed, members, searches, count, job, err));
    }
done:
    free(searches);
    return status;
}
