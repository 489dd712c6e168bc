// render/live/painter.h: draws a show with OpenGL 3.3. Every call needs the same current context.
#pragma once
#include "core/image/write.h"
#include "render/live/panel.h"

typedef struct lk_painter lk_painter;

// Copies the model to the graphics card. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_painter_create(lk_painter **out, const lk_show *show, lk_error *err);
void lk_painter_free(lk_painter *painter); // NULL is fine

// An actor needs this before it is first drawn. It does nothing for a scan, or if the pose is the last one.
LK_MUST_CHECK lk_status lk_painter_pose(lk_painter *painter, const lk_actor_pose *pose, lk_error *err);

// Into the window's back buffer, or into both of a quad buffer's.
void lk_painter_draw(lk_painter *painter, const lk_live_view *view);

// Lays the panel over the top of what was drawn.
void lk_painter_overlay(const lk_painter *painter, const lk_panel *panel, int left, int window_height);

// Draws off the screen, and reads that back as 8-bit RGB. `view` is not for a quad buffer. The caller frees
// out->bytes.
LK_MUST_CHECK lk_status lk_painter_capture(lk_codes *out, lk_painter *painter, const lk_live_view *view,
                                           lk_error *err);

// Fails if OpenGL has met an error since the last check.
LK_MUST_CHECK lk_status lk_painter_check(lk_error *err);
