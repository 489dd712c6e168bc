#include "cli/studio/console/server.h"

#include "core/formats/json_text.h"
#include "core/memory.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define JSON_TYPE "application/json"

enum {
    SECRET_BYTES = 16,
    PREFIX_LENGTH = 2 * SECRET_BYTES + 2, // in hexadecimal, between slashes
    MAX_CONNECTIONS = 256,
    CONNECTION_BYTES = 32 << 10, // which bounds a request's headers
    IDLE_S = 60
};

struct lk_server {
    struct MHD_Daemon *daemon;
    const lk_route *routes;
    void *context;
    char prefix[PREFIX_LENGTH + 1], hosts[2][24], address[80];
};

typedef struct {
    const lk_route *route;
    size_t size;
    char body[LK_SERVER_MAX_BODY_BYTES];
} exchange;

typedef struct {
    unsigned code; // 0 if it is no refusal
    const char *why;
} refusal;

static const char *const guard_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Frame-Options", "DENY"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"}, // under no-referrer, a browser may send our own Origin as "null"
    {"Cache-Control", "no-store"}};

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned code, const char *type,
                                 const char *text) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    bool whole = MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < sizeof guard_headers / sizeof *guard_headers; i++)
        whole = whole && MHD_add_response_header(response, guard_headers[i][0], guard_headers[i][1]);
    const enum MHD_Result sent = whole ? MHD_queue_response(connection, code, response) : MHD_NO;
    MHD_destroy_response(response);
    return sent;
}

// Releases `value`.
static enum MHD_Result send_json(struct MHD_Connection *connection, unsigned code, json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    const enum MHD_Result sent = text ? send_text(connection, code, JSON_TYPE, text) : MHD_NO;
    free(text);
    return sent;
}

static enum MHD_Result send_error(struct MHD_Connection *connection, unsigned code, const char *why) {
    return send_json(connection, code, json_pack("{so}", "error", lk_json_from_text(why)));
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

// The time that it takes says nothing of how much was right.
static bool knows_secret(const lk_server *server, const char *path) {
    if (strlen(path) < PREFIX_LENGTH) return false;
    volatile int difference = 0;
    for (int i = 0; i < PREFIX_LENGTH; i++) difference |= path[i] ^ server->prefix[i];
    return !difference;
}

static refusal vet_sender(const lk_server *server, struct MHD_Connection *connection, const char *path,
                          bool posted) {
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin"),
               *site = header(connection, "Sec-Fetch-Site");
    // Any other name may be one that a stranger has pointed at 127.0.0.1, to pass for our origin.
    if (strcmp(host, server->hosts[0]) != 0 && strcmp(host, server->hosts[1]) != 0)
        return (refusal){MHD_HTTP_FORBIDDEN,
                         "the console answers only to 127.0.0.1 and localhost, at its own port"};
    const bool own_origin = !strncmp(origin, "http://", 7) && !strcmp(origin + 7, host);
    if (((*origin || posted) && !own_origin) ||
        (*site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0))
        return (refusal){MHD_HTTP_FORBIDDEN,
                         "the console answers no other page; paste its address into the address bar"};
    if (!knows_secret(server, path))
        return (refusal){MHD_HTTP_FORBIDDEN, "open the whole address that 'likeness console' printed"};
    return (refusal){0};
}

// With its length stated, a body that is too long is refused before any of it is read.
static refusal vet_body(struct MHD_Connection *connection, bool posted) {
    const char *type = header(connection, "Content-Type");
    if (*header(connection, "Transfer-Encoding"))
        return (refusal){MHD_HTTP_LENGTH_REQUIRED, "a body must state its length"};
    if (strtoull(header(connection, "Content-Length"), NULL, 10) > LK_SERVER_MAX_BODY_BYTES)
        return (refusal){MHD_HTTP_CONTENT_TOO_LARGE, "the body is too long"};
    if (posted &&
        (strcspn(type, "; ") != strlen(JSON_TYPE) || strncasecmp(type, JSON_TYPE, strlen(JSON_TYPE)) != 0))
        return (refusal){MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "the body must be " JSON_TYPE};
    return (refusal){0};
}

static refusal vet(const lk_route **out, const lk_server *server, struct MHD_Connection *connection,
                   const char *path, const char *method) {
    const bool posted = !strcmp(method, "POST");
    const refusal stranger = vet_sender(server, connection, path, posted);
    if (stranger.code) return stranger;
    const lk_route *route = server->routes;
    while (route->name && strcmp(route->name, path + PREFIX_LENGTH) != 0) route++;
    *out = route;
    if (!route->name) return (refusal){MHD_HTTP_NOT_FOUND, "the console has no such page"};
    if (strcmp(method, route->post ? "POST" : "GET") != 0)
        return (refusal){MHD_HTTP_METHOD_NOT_ALLOWED, route->post ? "use POST" : "use GET"};
    return vet_body(connection, posted);
}

static enum MHD_Result answer(const lk_server *server, struct MHD_Connection *connection,
                              const exchange *asked) {
    const lk_route *route = asked->route;
    if (route->text) return send_text(connection, MHD_HTTP_OK, route->type, route->text);
    json_t *request = route->post ? json_loadb(asked->body, asked->size, JSON_REJECT_DUPLICATES, NULL) : NULL,
           *reply = NULL;
    lk_error err;
    const lk_status status =
        route->post && !json_is_object(request)
            ? lk_fail(&err, LK_BAD_INPUT, "%s: the body is not a JSON object", route->name)
            : (route->post ? route->post : route->get)(&reply, server->context,
                                                       (lk_json){request, route->name, ""}, &err);
    json_decref(request);
    if (!status) return send_json(connection, MHD_HTTP_OK, reply ? reply : json_object());
    json_decref(reply);
    return send_error(connection,
                      status == LK_BAD_INPUT ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_INTERNAL_SERVER_ERROR,
                      err.message);
}

// Called once the headers are in, then for each piece of the body, and once more at its end.
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece, size_t *piece_size,
                              void **kept) {
    (void)version;
    const lk_server *server = context;
    exchange *asked = *kept;
    if (!asked) {
        const lk_route *route = NULL;
        const refusal refused = vet(&route, server, connection, path, method);
        if (refused.code) return send_error(connection, refused.code, refused.why);
        *kept = asked = calloc(1, sizeof *asked);
        if (asked) asked->route = route;
        return asked ? MHD_YES : MHD_NO;
    }
    if (!*piece_size) return answer(server, connection, asked);
    if (*piece_size > sizeof asked->body - asked->size) return MHD_NO;
    memcpy(asked->body + asked->size, piece, *piece_size);
    asked->size += *piece_size, *piece_size = 0;
    return MHD_YES;
}

static void forget(void *context, struct MHD_Connection *connection, void **kept,
                   enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    free(*kept);
    *kept = NULL;
}

static lk_status listen_on_loopback(int *listener, int *port, lk_error *err) {
    struct sockaddr_in place = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    *listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener < 0 || setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(*listener, (struct sockaddr *)&place, size) || listen(*listener, SOMAXCONN) ||
        getsockname(*listener, (struct sockaddr *)&place, &size)) {
        lk_error_set(err, "127.0.0.1:%d: %s", *port, strerror(errno));
        if (*listener >= 0) (void)close(*listener);
        return LK_IO_FAILED;
    }
    *port = ntohs(place.sin_port);
    return LK_OK;
}

static lk_status make_secret(lk_server *server, lk_error *err) {
    uint8_t secret[SECRET_BYTES];
    if (getentropy(secret, sizeof secret))
        return lk_fail(err, LK_IO_FAILED, "no random numbers for the console's secret: %s", strerror(errno));
    for (int i = 0; i < SECRET_BYTES; i++) (void)snprintf(server->prefix + 1 + 2 * i, 3, "%02x", secret[i]);
    server->prefix[0] = server->prefix[PREFIX_LENGTH - 1] = '/';
    return LK_OK;
}

lk_status lk_server_start(lk_server **out, int port, const lk_route *routes, void *context, lk_error *err) {
    lk_server *server = *out = NULL;
    int listener;
    lk_status status;
    LK_TRY(LK_ALLOCATE(server, 1, err));
    server->routes = routes, server->context = context;
    LK_TRY(make_secret(server, err));
    LK_TRY(listen_on_loopback(&listener, &port, err));
    (void)snprintf(server->hosts[0], sizeof *server->hosts, "127.0.0.1:%d", port);
    (void)snprintf(server->hosts[1], sizeof *server->hosts, "localhost:%d", port);
    (void)snprintf(server->address, sizeof server->address, "http://%s%s", server->hosts[0], server->prefix);
    // With a thread for each connection, no slow answer can hold up the order to stop.
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL, handle,
        server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, forget, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_S, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES, MHD_OPTION_END);
    if (!server->daemon) LK_TRY(lk_fail(err, LK_IO_FAILED, "%s: the server did not start", server->hosts[0]));
    *out = server;
done:
    if (status) free(server);
    return status;
}

const char *lk_server_address(const lk_server *server) { return server->address; }

void lk_server_stop(lk_server *server) {
    if (server) MHD_stop_daemon(server->daemon);
    free(server);
}
