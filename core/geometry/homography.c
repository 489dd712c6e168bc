#include "core/geometry/homography.h"

lk_homography lk_homography_compose(lk_homography c_from_b, lk_homography b_from_a) {
    lk_homography out = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++) out.m[i][j] += c_from_b.m[i][k] * b_from_a.m[k][j];
    return out;
}

static double cofactor(const lk_homography *map, int row, int column) {
    const double *a = map->m[(row + 1) % 3], *b = map->m[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

bool lk_homography_invert(lk_homography *out, lk_homography map) {
    double determinant = 0;
    for (int j = 0; j < 3; j++) determinant += map.m[0][j] * cofactor(&map, 0, j);
    if (!(fabs(determinant) > 1e-18)) return false;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) out->m[i][j] = cofactor(&map, j, i) / determinant;
    return true;
}

// From the unit square, whose corners (0, 0), (1, 0), (1, 1) and (0, 1) go to four points, after Heckbert's
// "Fundamentals of Texture Mapping and Image Warping" (1989). Fewer points are completed to a parallelogram.
static bool from_square(lk_homography *out, const lk_vec2 *p, int count) {
    const double x = p[0].x, y = p[0].y, ux = count > 1 ? p[1].x - x : 1, uy = count > 1 ? p[1].y - y : 0;
    const double vx = count > 2 ? p[count - 1].x - x : -uy, vy = count > 2 ? p[count - 1].y - y : ux;
    double g = 0, h = 0;
    if (count == 4) {
        const double far_x = p[2].x - x, far_y = p[2].y - y, gap_x = far_x - ux - vx, gap_y = far_y - uy - vy;
        const double area = (ux - far_x) * (vy - far_y) - (vx - far_x) * (uy - far_y);
        if (area == 0) return false;
        g = (gap_x * (vy - far_y) - gap_y * (vx - far_x)) / area;
        h = (gap_y * (ux - far_x) - gap_x * (uy - far_y)) / area;
    }
    *out = (lk_homography){
        {{ux + g * (x + ux), vx + h * (x + vx), x}, {uy + g * (y + uy), vy + h * (y + vy), y}, {g, h, 1}}};
    return fabs(ux * vy - uy * vx) > 1e-6 && fmin(fmin(fabs(1 + g), fabs(1 + h)), fabs(1 + g + h)) > 1e-6;
}

bool lk_homography_between(lk_homography *out, const lk_vec2 *from, const lk_vec2 *to, int count) {
    lk_homography from_map, to_map, square_from_source;
    if (!from_square(&from_map, from, count) || !from_square(&to_map, to, count) ||
        !lk_homography_invert(&square_from_source, from_map))
        return false;
    *out = lk_homography_compose(to_map, square_from_source);
    for (int i = 0; i < count; i++)
        if (!(out->m[2][0] * from[i].x + out->m[2][1] * from[i].y + out->m[2][2] > 0)) return false;
    return true;
}
