// Reconstructs a take, and says how tall the scan is:
//   cc example.c $(pkg-config --cflags --libs likeness) -o example && ./example TAKE SCAN
#include <likeness.h>

#include <stdio.h>

static void show_progress(void *context, const char *step, double done) {
    (void)context;
    (void)fprintf(stderr, "%3.0f%% %s\n", 100 * done, step);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fprintf(stderr, "usage: example TAKE SCAN\n");
        return 2;
    }
    const lk_job job = {.progress = show_progress};
    const lk_scan_settings settings = lk_reconstruct_defaults();
    static lk_scan scan;
    char path[PATH_MAX];
    lk_take take = {0};
    lk_mesh mesh = {0};
    lk_error err;
    lk_status status;
    LK_TRY(lk_take_read(&take, argv[1], NULL, &err));
    LK_TRY(lk_reconstruct(&scan, argv[2], &take, &settings, &job, &err));
    LK_TRY(lk_path_join(path, argv[2], LK_SCAN_MESH, &err));
    LK_TRY(lk_ply_read(&mesh, path, &err));
    float low_mm = FLT_MAX, high_mm = -FLT_MAX;
    for (size_t v = 0; v < mesh.vertex_count; v++) {
        low_mm = fminf(low_mm, mesh.positions_mm[v].y);
        high_mm = fmaxf(high_mm, mesh.positions_mm[v].y);
    }
    printf("%d views, %zu vertices, %.0f mm tall\n", scan.view_count, mesh.vertex_count, high_mm - low_mm);
done:
    if (status) (void)fprintf(stderr, "%s\n", err.message);
    lk_mesh_free(&mesh);
    lk_take_free(&take);
    return status ? 1 : 0;
}
