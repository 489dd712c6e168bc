// render/footage/footage.h: a still, a numbered sequence or a video, read frame by frame as premultiplied
// linear RGBA.
//
// In a name, "####" or "%04d" is the frame's number and "%V" the eye, as `likeness render` writes them. A
// video's frames count from 1, and a still is the same in every frame. One footage serves one thread at a
// time.
#pragma once
#include "core/job.h"
#include "render/footage/transfer.h"

#include <stdint.h>

enum { LK_FOOTAGE_MAX_SIDE = 16384, LK_FOOTAGE_MAX_FRAME = 1000000 };

// What the file's alpha is taken to be.
typedef enum {
    LK_TAKE_ALPHA_AS_STORED,
    LK_TAKE_ALPHA_STRAIGHT,
    LK_TAKE_ALPHA_PREMULTIPLIED,
    LK_TAKE_NO_ALPHA
} lk_alpha_taking;

// How two eyes share one picture.
typedef enum { LK_SPLIT_NONE, LK_SPLIT_SIDE_BY_SIDE, LK_SPLIT_OVER_UNDER } lk_split;

// Zeroed, it takes the files at their word.
typedef struct {
    const char *layer; // of an EXR, as core/image/layer.h takes it; borrowed until the footage is closed
    lk_transfer transfer;
    lk_alpha_taking alpha;
    lk_split split;
} lk_footage_options;

typedef struct {
    int width, height; // of one eye
    float pixel_aspect;
    int first_frame, last_frame; // a sequence may have gaps between them: see lk_footage_check
    double rate;                 // a video's frames a second; otherwise 0
    bool still, stereo;
} lk_footage_facts;

typedef struct lk_footage lk_footage;

// `options` may be NULL. After a failure `*out` is NULL.
LK_MUST_CHECK lk_status lk_footage_open(lk_footage **out, lk_footage_facts *facts, const char *name,
                                        const lk_footage_options *options, lk_error *err);
void lk_footage_close(lk_footage *footage); // NULL is fine

// Fails if the frame is missing, or its header shows another size. It decodes nothing.
LK_MUST_CHECK lk_status lk_footage_check(const lk_footage *footage, int frame, lk_error *err);

// Fills the caller's `out`: four planes of the footage's size. `eye` is 0, or 1 for the right; mono footage
// serves both. Going back in a video decodes it again from its start, so read forward.
LK_MUST_CHECK lk_status lk_footage_read(const lk_image *out, lk_footage *footage, int frame, int eye,
                                        const lk_job *job, lk_error *err);

// Changes when any of its files is saved again.
uint64_t lk_footage_stamp(const lk_footage *footage);

// Whether `path` is one of its files, under any name.
bool lk_footage_holds(const lk_footage *footage, const char *path);

// `name`, unless it is a video's, with any "%04d" respelt as "####".
LK_MUST_CHECK lk_status lk_footage_name(char *out, const char *name,
                                        lk_error *err); // `out` has PATH_MAX bytes
