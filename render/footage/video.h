// render/footage/video.h: a video's frames, through the ffmpeg program. Private to render/footage/.
//
// ffmpeg gives and takes planes at the file's own depth and range. Matrix, range and transfer are applied
// here, since its scaler rounds them, guesses at them, and clips what lies beyond black and white.
#pragma once
#include "core/job.h"
#include "render/footage/child.h"
#include "render/footage/transfer.h"

#include <stdint.h>

typedef struct {
    int width, height; // as it is shown, after any turn
    int frame_count;
    double rate;
    float pixel_aspect;
    int bits; // of the planes that ffmpeg is asked for
    bool rgb, alpha, full_range, rec2020;
    bool chroma_left, chroma_top; // where the colour samples lie, if not amid their pixels
    float red_share, blue_share;  // of luma
    lk_transfer transfer;         // AUTO for one that is not known here
    char transfer_name[32];
} lk_video_facts;

bool lk_video_is_named(const char *name); // by its extension
LK_MUST_CHECK lk_status lk_video_probe(lk_video_facts *out, const char *path, lk_error *err);

// The demuxers that may be used: none that follows references to other files or hosts.
#define LK_VIDEO_INPUT                                                                                       \
    "-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi,mxf,mpegts,yuv4mpegpipe"

// For reading or for writing. Zeroed, it is safe to close.
typedef struct {
    lk_video_facts facts;
    lk_child child;
    uint8_t *bytes; // one frame
    int next;       // the index of the frame after that one
} lk_video;

// Frame `index`, from 0, as stored R'G'B' and any alpha. Going back starts again from the first frame.
LK_MUST_CHECK lk_status lk_video_read(const lk_image *out, lk_video *video, const char *path, int index,
                                      const lk_job *job, lk_error *err);

typedef enum { LK_VIDEO_H264, LK_VIDEO_PRORES, LK_VIDEO_FFV1 } lk_video_codec;

// The caller has set the size, rate, pixel aspect, alpha and transfer in video->facts. `quality` is 1 to 100.
LK_MUST_CHECK lk_status lk_video_create(lk_video *video, const char *path, lk_video_codec codec, int quality,
                                        const char *comment, lk_error *err);

// Appends encoded colours and any straight alpha, which it overwrites. lk_child_finish ends the file.
LK_MUST_CHECK lk_status lk_video_write(lk_video *video, const lk_image *encoded, const lk_job *job,
                                       lk_error *err);

void lk_video_close(lk_video *video);
