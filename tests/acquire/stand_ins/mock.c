#include "tests/acquire/stand_ins/mock.h"

#include "core/clock.h"
#include "core/formats/lighting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define SLICE_S 0.0005
#define BOOT_S 0.3

static json_t *stage_document(const mock *m, const char *changes) {
    json_t *root = json_load_file("data/stages/geodesic-156.json", 0, NULL),
           *own = json_loads(changes, 0, NULL);
    json_t *wiring = json_pack("{s{ss si} s[{ss ss} {ss ss}] s{sb} s{si sf} s{sf si sf si}}", "controller",
                               "port", m->serial.link.text, "watchdog_ms", 2000, "cameras", "name", "left",
                               "serial", "4100731", "name", "right", "serial", "3025518", "projector",
                               "triggered", true, "shooting", "iso", 400, "patience_s", 20.0, "limits",
                               "brightness", 0.05, "total", 16, "duty", 0.1, "burst_s", 10);
    assert_true(root && own && wiring);
    json_t *dmx = json_object_get(own, "dmx");
    if (dmx) json_object_set_new(dmx, "port", json_string(m->dmx.link.text));
    json_object_update_recursive(root, wiring), json_object_update_recursive(root, own);
    json_decref(wiring), json_decref(own);
    return root;
}

static void write_rig(mock *m) {
    lk_rig_camera cameras[MOCK_CAMERAS] = {{.name = "left"}, {.name = "right"}};
    lk_light lights[LK_STAGE_MAX_LIGHTS];
    for (int i = 0; i < MOCK_CAMERAS; i++)
        cameras[i].camera =
            lk_camera_look_at((lk_vec3){300.0f * (float)i - 150, 0, 1150}, (lk_vec3){0}, 200, 300, 1150);
    for (int i = 0; i < m->stage.light_count; i++) {
        const float gain = random_between(&m->random, 0.9f, 1.1f);
        lights[i] = (lk_light){m->stage.lights[i].position_mm, {gain, gain, gain}};
    }
    lk_error err;
    const lk_rig rig = {.camera_count = MOCK_CAMERAS,
                        .light_count = m->stage.light_count,
                        .cameras = cameras,
                        .lights = lights};
    assert_ok(lk_rig_write(scratch_path("%s/session/rig.json", m->name).text, &rig, &err), &err);
}

void mock_plug(terminal *t) {
    t->master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC), t->open = false;
    assert_true(t->master >= 0 && !grantpt(t->master) && !unlockpt(t->master));
    // Once its far end has been open, reading tells whether it is.
    (void)close(open(ptsname(t->master), O_RDWR | O_NOCTTY));
    assert_int_equal(symlink(ptsname(t->master), t->link.text), 0);
}

void mock_unplug(terminal *t) {
    (void)unlink(t->link.text);
    if (t->master >= 0) (void)close(t->master);
    t->master = -1, t->open = false;
}

mock *mock_create(const char *name, const char *changes) {
    mock *m = calloc(1, sizeof *m);
    assert_non_null(m);
    (void)snprintf(m->name, sizeof m->name, "%s", name);
    m->random.state = 1, m->resets_on_open = true, m->light.picture = NO_PICTURE;
    m->stage_path = scratch_path("%s/stage.json", name), m->session = scratch_path("%s/session", name);
    m->serial.link = scratch_path("%s/ttyACM0", name), m->dmx.link = scratch_path("%s/ttyUSB0", name);
    mock_plug(&m->serial), mock_plug(&m->dmx);
    lk_error err;
    assert_ok(lk_json_save(m->stage_path.text, stage_document(m, changes), &err), &err);
    assert_ok(lk_stage_read(&m->stage, m->stage_path.text, &err), &err);
    write_rig(m);
    mega_start(&m->controller);
    const lk_stage_shooting *shooting = &m->stage.shooting;
    for (int i = 0; i < MOCK_CAMERAS; i++) {
        body *b = &m->cameras[i];
        body_start(b, scratch_path("%s/usb/%d", name, MOCK_CAMERAS - 1 - i).text, i,
                   i ? "3025518" : "4100731", i);
        b->lag_s = lk_mix(shooting->least_lag_ms, shooting->lag_ms, i ? 0.9f : 0.2f) / 1000;
        b->curtain_s = 0.8 * shooting->curtain_ms / 1000, b->shutter_s = shooting->shutter_s,
        b->period_s = 1 / shooting->frames_per_s;
    }
    return m;
}

void mock_free(mock *m) {
    for (int i = 0; i < MOCK_CAMERAS; i++) {
        assert_false(path_exists(body_path(&m->cameras[i], "deleted").text));
        body_stop(&m->cameras[i]);
    }
    mock_unplug(&m->serial), mock_unplug(&m->dmx);
    mega_stop(&m->controller);
    lk_stage_free(&m->stage);
    free(m->output), free(m->errors), free(m);
}

bool mock_is_lit(const mock *m) {
    for (int i = 0; i < MEGA_CHANNELS; i++)
        if (m->light.levels[i]) return true;
    return m->light.picture != NO_PICTURE;
}

static void watch_pins(mock *m) {
    const mega *c = &m->controller;
    const uint8_t pins = mega_pins(c, 'H'), focus = mega_pins(c, 'A');
    if (focus && !m->focus) m->burst++, m->pictures = 0, m->lit_from_s = 0;
    if (pins & ~m->pins_h & MEGA_PROJECTOR) m->pictures++, m->triggered_s = c->time_s;
    m->light.picture = pins & MEGA_PROJECTOR ? m->pictures - 1 : NO_PICTURE;
    const lk_switching switching = m->stage.polarizers.switching;
    const bool parallel = switching == LK_SWITCH_ROTATOR
                              ? mega_servo_us(c) == m->stage.polarizers.servo_us[1]
                              : switching == LK_SWITCH_SHUTTER && pins & MEGA_SHUTTER;
    if (parallel != m->light.parallel) m->light.parallel = parallel, m->turned_s = c->time_s;
    if (m->stage.dmx.port[0])
        memcpy(m->light.levels, m->dmx_levels, sizeof m->dmx_levels);
    else if (pins & MEGA_ENABLE)
        memcpy(m->light.levels, c->levels, sizeof c->levels);
    else
        memset(m->light.levels, 0, sizeof m->light.levels);
    if (pins & (MEGA_ENABLE | MEGA_PROJECTOR)) {
        if (m->lit_from_s == 0) m->lit_from_s = c->time_s;
        m->lit_to_s = c->time_s;
    }
    if (focus) m->focused_s = c->time_s;
    m->pins_h = pins, m->focus = focus;
}

static bool has_settled(const mock *m) {
    const double now_s = m->controller.time_s + SLICE_S;
    return lk_clock_s() >= m->settled_at_s && now_s >= m->turned_s + m->stage.polarizers.switch_ms / 1000 &&
           (m->light.picture == NO_PICTURE || now_s >= m->triggered_s + m->stage.projector.delay_ms / 1000);
}

void mock_advance(mock *m) {
    mega *c = &m->controller;
    mega_run(c, SLICE_S);
    watch_pins(m);
    const uint8_t pressed = m->focus & mega_pins(c, 'C');
    const bool settled = has_settled(m);
    uint8_t closed = 0;
    for (int i = 0; i < m->stage.camera_count; i++) {
        body *b = &m->cameras[i];
        const int line = m->stage.cameras[i].line;
        if (pressed >> line & 1 && !b->pressed) body_release(b, c->time_s);
        b->pressed = pressed >> line & 1;
        closed |= body_advance(b, c->time_s, &m->light, settled, m->burst) << line;
    }
    mega_set_sync(c, closed);
}

static size_t damage(mock *m, uint8_t *bytes, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        const float chance = random_between(&m->random, 0, 1);
        m->damaged_bytes += chance < m->loss + m->noise;
        if (chance >= m->loss)
            bytes[kept++] =
                chance < m->loss + m->noise ? bytes[i] ^ 1 << random_below(&m->random, 8) : bytes[i];
    }
    return kept;
}

static size_t read_terminal(terminal *t, uint8_t *bytes, size_t room) {
    const ssize_t size = t->master < 0 ? 0 : read(t->master, bytes, room);
    t->open = size > 0 || (size < 0 && errno == EAGAIN);
    return size > 0 ? (size_t)size : 0;
}

static void write_terminal(const terminal *t, const uint8_t *bytes, size_t size) {
    struct termios settings;
    // Until it is made raw, a terminal echoes, which a serial line that nobody has opened does not.
    if (size && t->open && !tcgetattr(t->master, &settings) && !(settings.c_lflag & ECHO) &&
        write(t->master, bytes, size) < 0)
        assert_true(errno == EAGAIN || errno == EIO);
}

static void carry_serial(mock *m) {
    uint8_t bytes[1024];
    const bool was_open = m->serial.open;
    const size_t size = read_terminal(&m->serial, bytes, sizeof bytes);
    if (m->serial.open && !was_open && m->resets_on_open) mega_reset(&m->controller, BOOT_S);
    mega_send(&m->controller, bytes, damage(m, bytes, size));
    write_terminal(&m->serial, m->controller.output,
                   damage(m, m->controller.output, m->controller.output_size));
    m->controller.output_size = 0;
}

// It changed at some time since the last look. Taking the earliest, a busy machine cannot fail a test.
static void note_change(mock *m, float delay_ms) {
    m->settled_at_s = fmax(m->settled_at_s, m->looked_s + delay_ms / 1000);
}

static void obey_dmx(mock *m, const uint8_t *message, size_t length) {
    if (message[1] == 10)
        write_terminal(&m->dmx, (const uint8_t[]){0x7e, 10, 4, 0, 0x78, 0x56, 0x34, 0x12, 0xe7}, 9);
    if (message[1] != 6 || message[4] != 0) return;
    uint16_t levels[MEGA_CHANNELS] = {0};
    const size_t bytes = (size_t)m->stage.dmx.bits / 8, width = bytes * (size_t)m->stage.dmx.repeat;
    for (size_t i = 0; i < MEGA_CHANNELS && (i + 1) * width < length; i++) {
        const uint8_t *slots = message + 5 + i * width;
        assert_memory_equal(slots, slots + width - bytes, bytes);
        levels[i] = (uint16_t)(slots[0] << 8 | slots[bytes - 1]);
    }
    if (memcmp(levels, m->dmx_levels, sizeof levels) != 0) note_change(m, m->stage.dmx.delay_ms);
    memcpy(m->dmx_levels, levels, sizeof levels);
}

// Like the real interface, it keeps its last levels until it is told otherwise.
static void carry_dmx(mock *m) {
    for (uint8_t byte, *message = m->dmx_message; read_terminal(&m->dmx, &byte, 1);) {
        if (!m->dmx_size && byte != 0x7e) continue;
        message[m->dmx_size++] = byte;
        const size_t length = m->dmx_size < 4 ? 0 : message[2] + 256u * message[3];
        if (m->dmx_size < length + 5 && m->dmx_size < DMX_MESSAGE_BYTES) continue;
        if (byte == 0xe7) obey_dmx(m, message, length);
        m->dmx_size = 0;
    }
}

static void look_at_screen(mock *m) {
    uint8_t row[PICTURE_MOST_PX][3] = {0};
    screen_read_row(row, m->projector, m->projector->height / 2);
    if (memcmp(row, m->light.row, sizeof row) != 0) note_change(m, m->stage.projector.delay_ms);
    memcpy(m->light.row, row, sizeof row);
}

static void reap(mock *m) {
    siginfo_t ended = {0};
    if (!m->running || waitid(P_PID, (id_t)m->program.id, &ended, WEXITED | WNOHANG | WNOWAIT) ||
        !ended.si_pid)
        return;
    m->result = process_wait(m->program), m->running = false;
    free(m->output), free(m->errors);
    m->output = read_bytes(scratch_path("%s/output.txt", m->name).text, NULL);
    m->errors = read_bytes(scratch_path("%s/errors.txt", m->name).text, NULL);
    if (strstr(m->errors, "Sanitizer") || strstr(m->errors, "runtime error")) fail_msg("%s", m->errors);
}

void mock_pump(mock *const *mocks, int count) {
    const double began_s = lk_clock_s();
    for (int i = 0; i < count; i++) {
        mock *m = mocks[i];
        const double now_s = lk_clock_s();
        // A bootloader's wait takes no simulating, so a busy machine need not lengthen it.
        if (m->controller.time_s < m->controller.booted_at_s)
            m->controller.time_s = fmin(m->controller.time_s + fmax(now_s - m->looked_s - 2 * SLICE_S, 0),
                                        m->controller.booted_at_s);
        carry_serial(m);
        if (m->stage.dmx.port[0]) carry_dmx(m);
        if (m->projector) look_at_screen(m);
        m->looked_s = now_s;
        for (body *b = m->cameras; b < m->cameras + MOCK_CAMERAS; b++) {
            if (m->stage.shooting.fired_by_usb && body_takes_usb_trigger(b))
                body_release(b, m->controller.time_s);
            // Drawing stalls the controller, so the host is first given time to hear that the run is done.
            if (!m->draw || m->controller.time_s > m->focused_s + 0.1)
                body_write(b, m->draw, m->draw_context);
        }
        mock_advance(m), mock_advance(m);
        reap(m);
    }
    lk_clock_sleep(began_s + 2 * SLICE_S - 0.00006 -
                   lk_clock_s()); // a sleep lasts that much longer than asked
}

void mock_begin_with(mock *m, const char *const *arguments) {
    const char *all[32] = {TEST_PROGRAM};
    int count = 1;
    while (*arguments) all[count++] = *arguments++;
    all[count++] = "--stage", all[count] = m->stage_path.text;
    // Only our own drivers can be loaded, so nothing looks for cameras on USB or on the network.
    assert_false(setenv("CAMLIBS", TEST_DRIVERS "/camera", 1) ||
                 setenv("IOLIBS", TEST_DRIVERS "/usb_port", 1) ||
                 setenv("TEST_CAMERAS", scratch_path("%s/usb", m->name).text, 1) ||
                 setenv("HOME", scratch_path("%s", m->name).text, 1));
    for (int i = 0; i < MOCK_CAMERAS; i++) m->cameras[i].usb_triggers = 0;
    m->program = process_start(all, scratch_path("%s/output.txt", m->name).text,
                               scratch_path("%s/errors.txt", m->name).text);
    m->running = true;
}

int mock_finish(mock *m) {
    while (m->running) mock_pump(&m, 1);
    for (int i = 0; i < 5; i++) mock_pump(&m, 1);
    return m->result.exit_status;
}

void mock_check_light(const mock *m, const lk_frame *frame, const lighting *light) {
    const bool banked = m->stage.polarizers.switching == LK_SWITCH_BANKS,
               parallel = frame->polarization == LK_PARALLEL;
    const int banks = banked ? 2 : 1;
    for (int channel = 0; channel < MEGA_CHANNELS; channel++) {
        const bool on =
            frame->levels && channel / banks < m->stage.light_count && (!banked || channel % 2 == parallel);
        const double expected =
            on ? 65535.0 * m->stage.limits.brightness * frame->exposure * frame->levels[channel / banks] : 0;
        if (fabs(light->levels[channel] - expected) > 0.6)
            fail_msg("%s is labelled %s, but channel %d was at %d, not %.1f", frame->path,
                     lk_lighting_name(frame->light), channel, light->levels[channel], expected);
    }
    assert_int_equal(light->parallel, parallel && m->stage.polarizers.switching > LK_SWITCH_BANKS);
    assert_int_equal(light->picture, lk_frame_is_projected(frame) ? frame->pattern : NO_PICTURE);
}

int mock_check_take(const mock *m, const char *name, int frames) {
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, scratch_path("%s/session/takes/%s", m->name, name).text, NULL, &err), &err);
    photograph first = {0}, photo;
    int lit = 0;
    for (const lk_frame *frame = take.frames; frame < take.frames + take.frame_count; frame++) {
        size_t size;
        char *bytes = read_bytes(frame->path, &size);
        assert_int_equal(size, PHOTOGRAPH_BYTES);
        memcpy(&photo, bytes, sizeof photo);
        free(bytes);
        assert_string_equal(strrchr(frame->path, '.'), ".dng");
        assert_string_equal(take.rig.cameras[frame->camera].name, m->stage.cameras[photo.camera].name);
        if (photo.blurred) fail_msg("%s: the light changed while its shutter was open", frame->path);
        mock_check_light(m, frame, &photo.light);
        if (frame->light == LK_LIGHT_DARK) continue;
        if (!lit++) first = photo;
        assert_int_equal(photo.burst, first.burst);
    }
    assert_int_equal(lit, frames * MOCK_CAMERAS);
    lk_take_free(&take);
    return first.id;
}
