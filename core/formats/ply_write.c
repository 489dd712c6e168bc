#include "core/file.h"
#include "core/formats/ply.h"
#include "core/memory.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "meshes are written as they lie in memory");

enum { FACE_BYTES = 1 + sizeof(lk_triangle), FACES_PER_WRITE = 1 << 15 };

static void write_faces(FILE *file, unsigned char *block, const lk_mesh *mesh) {
    for (size_t t = 0; t < mesh->triangle_count && !ferror(file);) {
        size_t count = 0;
        for (; count < FACES_PER_WRITE && t < mesh->triangle_count; count++, t++) {
            block[count * FACE_BYTES] = 3;
            memcpy(block + count * FACE_BYTES + 1, &mesh->triangles[t], sizeof(lk_triangle));
        }
        (void)fwrite(block, FACE_BYTES, count, file);
    }
}

lk_status lk_ply_write(const char *path, const lk_mesh *mesh, lk_error *err) {
    unsigned char *block;
    FILE *file;
    lk_status status;
    LK_TRY(LK_ALLOCATE(block, (size_t)FACES_PER_WRITE * FACE_BYTES, err));
    LK_TRY(lk_file_create(&file, path, err));
    (void)fprintf(file,
                  "ply\nformat binary_little_endian 1.0\ncomment likeness: stage frame, millimetres\n"
                  "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
                  "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                  mesh->vertex_count, mesh->triangle_count);
    if (mesh->vertex_count) (void)fwrite(mesh->positions_mm, sizeof(lk_vec3), mesh->vertex_count, file);
    write_faces(file, block, mesh);
    status = lk_file_finish(file, path, err);
done:
    free(block);
    return status;
}
