// render/footage/delivery.h: frames of premultiplied linear RGBA to a still, a numbered sequence or a video.
//
// The name's extension gives the kind: .exr, .png, .jpg; .mp4 (H.264), .mov (ProRes) or .mkv (FFV1). Each
// file appears whole or not at all, and replaces only one that likeness wrote and that has not changed since.
#pragma once
#include "core/image/write.h"
#include "render/footage/transfer.h"
#include "render/output/names.h"

typedef struct {
    int width, height; // of one eye
    float pixel_aspect;
    double rate; // of a video
    bool stereo;
    int packing; // an lk_packing; -1 is `files` for a name with "%V", else `views` for an EXR and
                 // `side-by-side` for the rest
    int alpha;   // 1 keeps it and 0 lays the picture over black; -1 keeps it in EXR and PNG
    int bits;    // 16 or 32 for an EXR, and 8 or 16 for a PNG; 0 is the lesser
    int quality; // of JPEG and H.264, from 1 to 100
    lk_exr_compression compression;
    lk_transfer transfer; // of a video
} lk_delivery_options;

lk_delivery_options lk_delivery_defaults(int width, int height);

typedef struct lk_delivery lk_delivery;

// Fails if that kind of file cannot hold what is asked for. Nothing is written yet. After a failure `*out` is
// NULL.
LK_MUST_CHECK lk_status lk_delivery_open(lk_delivery **out, const char *name,
                                         const lk_delivery_options *options, lk_error *err);

// Whether each frame has files of its own; and whether it is a video. If neither, it holds one frame.
bool lk_delivery_is_numbered(const lk_delivery *delivery);
bool lk_delivery_is_video(const lk_delivery *delivery);

// The files that a frame goes to.
LK_MUST_CHECK lk_status lk_delivery_name(lk_frame_files *out, const lk_delivery *delivery, int frame,
                                         lk_error *err);

// Fails if one of those must not be replaced. Writing does too, but a long run should ask for every frame
// first.
LK_MUST_CHECK lk_status lk_delivery_check(const lk_delivery *delivery, int frame, lk_error *err);

// `eyes` is one image of four planes, or two in stereo. A video takes its frames in the order given.
LK_MUST_CHECK lk_status lk_delivery_write(lk_delivery *delivery, const lk_image *eyes, int frame,
                                          const lk_job *job, lk_error *err);

// Puts a video in place. Closing without this discards it.
LK_MUST_CHECK lk_status lk_delivery_finish(lk_delivery *delivery, lk_error *err);
void lk_delivery_close(lk_delivery *delivery); // NULL is fine
