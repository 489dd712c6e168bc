#include "acquire/devices/serial.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { WRITE_PATIENCE_MS = 1000 };

static const char *explain(int number) {
    switch (number) {
    case ENOENT:
        return "no such port; plug it in, or see 'likeness devices' for the ports that there are";
    case EACCES:
        return "permission denied; join the group that owns it, which is usually dialout";
    case EBUSY:
    case EWOULDBLOCK:
        return "another program has it open";
    case ENOTTY:
        return "not a serial port";
    case EIO:
    case ENXIO:
    case ENODEV:
        return "disconnected";
    default:
        return strerror(number);
    }
}

static lk_status fail(const lk_serial *port, int number, lk_error *err) {
    return lk_fail(err, LK_IO_FAILED, "%s on %s: %s", port->role, port->path, explain(number));
}

static int make_raw(int descriptor, speed_t speed) {
    struct termios settings;
    if (tcgetattr(descriptor, &settings) || flock(descriptor, LOCK_EX | LOCK_NB)) return -1;
    cfmakeraw(&settings);
    settings.c_iflag &= ~(tcflag_t)(IXOFF | IXANY);
    // Without HUPCL, DTR stays up after closing, and the next opening does not reset an Arduino.
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(HUPCL | CRTSCTS | CSTOPB);
    return cfsetspeed(&settings, speed) || tcsetattr(descriptor, TCSANOW, &settings) ||
           tcflush(descriptor, TCIFLUSH);
}

lk_status lk_serial_open(lk_serial *out, const char *path, const char *role, speed_t speed, lk_error *err) {
    *out = (lk_serial){open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC), path, role};
    if (out->descriptor < 0) return fail(out, errno, err);
    if (!make_raw(out->descriptor, speed)) return LK_OK;
    const lk_status status = fail(out, errno, err);
    lk_serial_close(out);
    return status;
}

void lk_serial_close(const lk_serial *port) { (void)close(port->descriptor); }

lk_status lk_serial_write(const lk_serial *port, const void *bytes, size_t size, lk_error *err) {
    for (const char *next = bytes; size;) {
        const ssize_t written = write(port->descriptor, next, size);
        if (written > 0)
            next += written, size -= (size_t)written;
        else if (errno != EAGAIN && errno != EINTR)
            return fail(port, errno, err);
        else if (!poll(&(struct pollfd){.fd = port->descriptor, .events = POLLOUT}, 1, WRITE_PATIENCE_MS))
            return fail(port, ETIMEDOUT, err);
    }
    return LK_OK;
}

lk_status lk_serial_read(const lk_serial *port, void *bytes, size_t *size, double wait_s, lk_error *err) {
    const size_t room = *size;
    *size = 0;
    if (poll(&(struct pollfd){.fd = port->descriptor, .events = POLLIN}, 1,
             (int)ceil(fmax(wait_s, 0) * 1000)) <= 0)
        return LK_OK;
    const ssize_t count = read(port->descriptor, bytes, room);
    if (count > 0) *size = (size_t)count;
    if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR))) return LK_OK;
    return fail(port, count ? errno : EIO, err);
}
