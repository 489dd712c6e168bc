// acquire/plan/stage.h: stage.json, a stage as it was built and wired. What was measured is in rig.json.
#pragma once
#include "core/formats/take.h"
#include "core/json.h"

#define LK_STAGE_FORMAT "likeness-stage"

enum { LK_STAGE_MAX_LIGHTS = 512, LK_STAGE_MAX_CAMERAS = 16, LK_STAGE_TEXT_BYTES = 256 };
enum {
    LK_STAGE_MAX_FREQUENCY = 7,
    LK_STAGE_MIN_RADIUS_MM = 50,
    LK_STAGE_MAX_RADIUS_MM = 100000
}; // of a dome

// A light has an LED in each bank if the stage switches by banks, and otherwise only the first.
typedef enum { LK_BANK_CROSS, LK_BANK_PARALLEL, LK_BANK_COUNT } lk_bank;

// How the stage goes from cross to parallel.
typedef enum {
    LK_SWITCH_NONE,    // it has no polarisers
    LK_SWITCH_FIXED,   // it does not: each camera has its `filter`
    LK_SWITCH_BANKS,   // a second LED in each light, with its filter turned
    LK_SWITCH_ROTATOR, // a servo turns the cameras' filters
    LK_SWITCH_SHUTTER, // a liquid-crystal cell does
} lk_switching;

typedef enum { LK_PATTERN_SINGLE_VIEW, LK_PATTERN_LAT_LONG } lk_polarizer_pattern;
typedef enum { LK_PROJECTOR_NONE, LK_PROJECTOR_WINDOW, LK_PROJECTOR_TRIGGER } lk_projector_kind;

typedef struct {
    lk_vec3 position_mm;         // as designed
    int channels[LK_BANK_COUNT]; // the controller's, from 0, or DMX addresses, from 1
    float polarizer_deg;         // of the cross bank: see acquire/plan/polarizers.h
} lk_stage_light;

typedef struct {
    char name[LK_NAME_BYTES], serial[LK_STAGE_TEXT_BYTES];
    int line;               // of the controller's focus, release and sync lines
    bool sync;              // its flash-sync cable is wired
    bool external;          // it is only triggered, and keeps its own pictures
    lk_polarization filter; // under LK_SWITCH_FIXED
} lk_stage_camera;

// What all cameras are set to, and how they answer their release.
typedef struct {
    float iso, shutter_s, f_number;
    char format[LK_STAGE_TEXT_BYTES]; // as the camera spells it; empty for its plain raw
    float frames_per_s;
    float lag_ms;       // the longest time from release to the first curtain's start
    float least_lag_ms; // the shortest, for which the projector may go on settling
    float curtain_ms;   // the time that a curtain takes to cross the sensor
    float patience_s;   // how long a file may take to come
    bool steps_on_sync, fired_by_usb;
} lk_stage_shooting;

// A zeroed stage is empty and safe to free.
typedef struct {
    char *path;
    lk_json document; // as read, to be kept with each take; the virtual stage reads its own key
    bool is_virtual;  // there is a "virtual" key and no port: nothing real is opened
    int light_count, camera_count;
    lk_stage_light *lights;
    lk_stage_camera cameras[LK_STAGE_MAX_CAMERAS];
    lk_stage_shooting shooting;
    struct {
        lk_switching switching;
        lk_polarizer_pattern pattern;
        float switch_ms;
        int servo_us[LK_BANK_COUNT];
    } polarizers;
    struct {
        char port[LK_STAGE_TEXT_BYTES]; // empty if there is none
        int watchdog_ms;
    } controller;
    struct {
        char port[LK_STAGE_TEXT_BYTES]; // empty unless the lights are on DMX
        int bits, repeat;               // of a level; how many times a fixture wants it, as for R, G and B
        float delay_ms;
    } dmx;
    struct {
        lk_projector_kind kind;
        int monitor; // from 1, as `likeness devices` lists them; 0 for the last
        int width, height;
        bool on_its_side; // the stripes are drawn across, so as to fall upright
        float delay_ms;
    } projector;
    struct {
        float brightness; // the share of its full output that a light gives at level 1 and exposure 1
        float most;       // the highest drive of any one LED
        float total;      // the highest sum of drives, which the power supply sets
        float duty;       // the highest mean drive of any one LED, over a take and the rest after it
        float burst_s;    // the longest that an LED may be at full drive before it rests
    } limits;
} lk_stage;

// `name` is a file, or one of data/stages.
LK_MUST_CHECK lk_status lk_stage_read(lk_stage *out, const char *name, lk_error *err);
void lk_stage_free(lk_stage *stage);

LK_INLINE int lk_stage_bank_count(const lk_stage *stage) {
    return stage->polarizers.switching == LK_SWITCH_BANKS ? LK_BANK_COUNT : 1;
}
