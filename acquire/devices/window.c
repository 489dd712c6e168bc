#include "acquire/devices/window.h"

#include "core/clock.h"
#include "core/memory.h"
#include "core/words.h"

#include <epoxy/gl.h> // before GLFW, which would include the system's own

#include <GLFW/glfw3.h>

#define APPEARING_S 0.3 // for a window manager to place the window

typedef struct {
    lk_projector projector;
    GLFWwindow *window;
} window;

static lk_status fail(const char *what, lk_error *err) {
    const char *cause = NULL;
    (void)glfwGetError(&cause);
    return lk_fail(err, LK_IO_FAILED, "projector: %s: %s", what, cause ? cause : "no cause was given");
}

static lk_status start(GLFWmonitor ***monitors, int *count, lk_error *err) {
    if (!glfwInit()) return fail("there is no display to show it on", err);
    *monitors = glfwGetMonitors(count);
    return LK_OK;
}

// The picture goes into a texture that is bound for reading, and is copied to the window from there.
static lk_status draw(const lk_image *picture, int width, int height, lk_error *err) {
    uint8_t(*pixels)[4];
    if (LK_ALLOCATE(pixels, lk_image_area(picture), err)) return LK_NO_MEMORY;
    for (size_t i = 0; i < lk_image_area(picture); i++)
        for (int c = 0; c < 3; c++)
            pixels[i][c] = (uint8_t)lroundf(255 * lk_clamp(lk_image_plane(picture, c)[i], 0, 1));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, picture->width, picture->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 pixels);
    free(pixels);
    glBlitFramebuffer(0, 0, picture->width, picture->height, 0, height, width, 0, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    return LK_OK;
}

static lk_status show(lk_projector *self, const lk_image *picture, lk_error *err) {
    GLFWwindow *shown = ((window *)self)->window;
    glfwPollEvents();
    if (!glfwGetWindowMonitor(shown) || glfwGetWindowAttrib(shown, GLFW_ICONIFIED))
        return lk_fail(err, LK_IO_FAILED,
                       "projector: its window no longer fills its monitor; was it unplugged?");
    glfwGetFramebufferSize(shown, &self->width, &self->height);
    if (!picture)
        glClear(GL_COLOR_BUFFER_BIT);
    else if (draw(picture, self->width, self->height, err))
        return LK_NO_MEMORY;
    glfwSwapBuffers(shown);
    glFinish();
    const GLenum fault = glGetError();
    return fault ? lk_fail(err, LK_IO_FAILED, "projector: OpenGL error 0x%x", fault) : LK_OK;
}

static void close_window(lk_projector *self) {
    glfwTerminate();
    free(self);
}

static lk_status create(window *w, GLFWmonitor *monitor, lk_error *err) {
    const GLFWvidmode *mode = glfwGetVideoMode(monitor);
    if (!mode) return fail("its monitor is off", err);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_REFRESH_RATE, mode->refreshRate); // with the size, this leaves the mode as it is
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);        // the operator works in another window
    glfwWindowHint(GLFW_CENTER_CURSOR, GLFW_FALSE);
    glfwWindowHint(GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
    w->window = glfwCreateWindow(mode->width, mode->height, "likeness projector", monitor, NULL);
    if (!w->window) return fail("its window cannot be opened", err);
    glfwSetInputMode(w->window, GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
    glfwMakeContextCurrent(w->window);
    glfwSwapInterval(1);
    glDisable(GL_DITHER);
    GLuint texture, framebuffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    // Black is drawn as a picture, so that the driver has compiled whatever it needs before a take.
    const lk_image black = {2, 1, 3, (float[6]){0}};
    const lk_status status = show(&w->projector, &black, err);
    lk_clock_sleep(APPEARING_S);
    return status ? status : show(&w->projector, &black, err);
}

lk_status lk_window_open(lk_projector **out, const lk_stage *stage, lk_error *err) {
    window *w;
    GLFWmonitor **monitors = NULL;
    int count = 0;
    *out = NULL;
    if (LK_ALLOCATE(w, 1, err)) return LK_NO_MEMORY;
    w->projector = (lk_projector){.show = show, .close = close_window};
    lk_status status = start(&monitors, &count, err);
    const int number = stage->projector.monitor ? stage->projector.monitor : count;
    // Unless the stage says so, the only monitor is the operator's.
    if (!status && (number > count || (!stage->projector.monitor && count < 2)))
        status = lk_fail(err, LK_IO_FAILED,
                         "projector: is not among the %d monitor%s; switch it on and extend the desktop to "
                         "it, or set projector.monitor",
                         count, lk_plural(count));
    if (!status) status = create(w, monitors[number - 1], err);
    if (status)
        close_window(&w->projector);
    else
        *out = &w->projector;
    return status;
}

lk_status lk_window_monitors(json_t **out, lk_error *err) {
    GLFWmonitor **monitors = NULL;
    int count = 0;
    const lk_status status = start(&monitors, &count, err);
    *out = json_array();
    for (int i = 0; i < count; i++) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
        if (mode)
            (void)json_array_append_new(*out,
                                        json_pack("{si ss si si si}", "number", i + 1, "name",
                                                  glfwGetMonitorName(monitors[i]), "width", mode->width,
                                                  "height", mode->height, "refresh_hz", mode->refreshRate));
    }
    glfwTerminate();
    return status;
}
