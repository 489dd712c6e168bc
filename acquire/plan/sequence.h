// acquire/plan/sequence.h: a sequence file, which says what to shoot on any stage.
#pragma once
#include "acquire/plan/fringes.h"
#include "core/formats/take.h"

#define LK_SEQUENCE_FORMAT "likeness-sequence"

enum { LK_LED_FRONT = -1, LK_LED_EACH = -2, LK_SEQUENCE_MAX_ITEMS = 4096, LK_SEQUENCE_NAME_BYTES = 64 };

// One entry of "frames". It may stand for several: each light, each fringe pattern, both polarisations.
typedef struct {
    lk_lighting light;
    lk_polarization polarization;
    bool both;      // cross, then parallel
    int led;        // of a `point` frame: an index, LK_LED_FRONT or LK_LED_EACH
    bool half;      // a gradient that turns each light fully on or off
    float exposure; // as asked; the lights may give less
    // A `custom` frame has one of these.
    float *levels;
    int level_count;
    char *probe;    // the path of a lat-long picture
    float turn_deg; // the probe is turned about +Y, from +Z toward +X
} lk_sequence_item;

// A zeroed sequence is empty and safe to free.
typedef struct {
    char *path;
    char subject[LK_SEQUENCE_NAME_BYTES]; // what stands in the stage: "face", or a calibration target
    bool corrected;                       // the lights' measured gains and responses are allowed for
    lk_fringe_kind fringes;
    int repeat;
    float interval_s;   // from one repeat to the next, in which to move a target
    float frames_per_s; // at the most; 0 for the stage's
    int item_count;
    lk_sequence_item *items;
} lk_sequence;

// `name` is a file, or one of data/sequences.
LK_MUST_CHECK lk_status lk_sequence_read(lk_sequence *out, const char *name, lk_error *err);
void lk_sequence_free(lk_sequence *sequence);

// Its file's name, without the folder.
const char *lk_sequence_name(const lk_sequence *sequence);

// Whether its takes are meant for a scan, rather than for calibration.
bool lk_sequence_is_of_face(const lk_sequence *sequence);
