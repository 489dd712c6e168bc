// render/live/shader.glsl: every pass of the live picture, for OpenGL 3.3 and for WebGL 2 alike. Ahead of it
// come the version, one of VERTEX and PIXEL, one PASS_, and what shader.c declares, such as ACTOR.
precision highp sampler2D;
precision highp sampler2DArray;
precision highp sampler2DShadow;
precision highp sampler3D;

const float PI = 3.14159265;

uniform vec3 eye_mm;
uniform mat3 eye_axes;  // right, down and forward
uniform vec4 frustum;   // from the plane z = 1 to the clip square: scales, then offsets
uniform vec4 ball;      // the middle and the radius of a ball that holds the model
uniform float lift_mm;  // how far above the surface its shadow is looked up
uniform vec3 lamp_mm;
uniform float lamp_power; // its irradiance at a metre, or 0
uniform float sky_turn;   // about +Y
uniform float sky_gain;   // 0 where there is no sky
uniform int shading;
uniform float exposure;   // as a factor
uniform bool shoulder;
uniform bool anaglyph_red; // this is the left eye of an optimised anaglyph

uniform vec2 map_ranges; // the most albedo, and the most reflectance
uniform sampler2DArray fine_maps, soft_maps;
uniform sampler2DShadow shadow_map;
uniform sampler3D sky;
uniform sampler2D panel;

#ifdef ACTOR
uniform sampler2D posed; // as lk_posed_vertex
uniform int shown_count, shown[SHOWN_EXPRESSIONS];
uniform sampler2DArray fine_changes, soft_changes, pictures;
uniform sampler2DShadow sky_depths;
const int SURVEYED = SKY_MAPS_ACROSS * SKY_MAPS_ACROSS;
#else
const int SURVEYED = SKY_DIRECTIONS;
#endif

#ifdef VERTEX
#define SHARED out
#else
#define SHARED in
out vec4 pixel;
#endif

// A perspective whose depths just span the ball.
vec4 project(vec3 point_mm, vec3 from_mm, mat3 axes, vec4 window) {
    vec3 at = (point_mm - from_mm) * axes;
    float middle = dot(ball.xyz - from_mm, axes[2]);
    float far = middle + 1.01 * ball.w, near = max(middle - 1.01 * ball.w, 0.01 * far);
    float depth = ((far + near) * at.z - 2.0 * far * near) / (far - near);
    return vec4(at.xy * window.xy + window.zw * at.z, depth, at.z);
}

// Its third column is `axis`.
mat3 frame_about(vec3 axis) {
    vec3 u = normalize(cross(abs(axis.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0), axis));
    return mat3(u, cross(axis, u), axis);
}

vec4 seen_by_lamp(vec3 point_mm) {
    vec3 along = ball.xyz - lamp_mm;
    float zoom = sqrt(max(dot(along, along) / (ball.w * ball.w) - 1.0, 0.1));
    return project(point_mm, lamp_mm, frame_about(normalize(along)), vec4(zoom, zoom, 0, 0));
}

vec3 sky_layer(vec3 toward, float layer) {
    vec2 at = vec2((atan(-toward.x, toward.z + 1e-12) + sky_turn) / (2.0 * PI) + 0.5,
                   acos(clamp(toward.y, -1.0, 1.0)) / PI);
    return sky_gain * textureLod(sky, vec3(at, (layer + 0.5) / SKY_LAYERS), 0.0).rgb;
}

vec3 sky_blurred(vec3 toward, float blur_rad) {
    return sky_layer(toward, clamp(log2(blur_rad / SKY_BLUR_RAD), 0.0, SKY_LAYERS - 2.0));
}

// What white paint that faces this way sends back.
vec3 sky_diffuse(vec3 normal) { return sky_layer(normal, SKY_LAYERS - 1.0); }

// As lk_display_light, lk_srgb_from_linear and lk_anaglyph_optimized.
vec4 displayed(vec3 color) {
    color = max(color * exposure, 0.0);
    if (shoulder) {
        float peak = max(max(color.r, color.g), max(color.b, SHOULDER_START));
        float room = 1.0 - SHOULDER_START, over = peak - SHOULDER_START;
        float shown = SHOULDER_START + room * over / (room + over), bleach = SHOULDER_BLEACH * (peak - shown);
        color = mix(color * (shown / peak), vec3(shown), bleach / (1.0 + bleach));
    }
    color = min(color, 1.0);
    vec3 curved = 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055;
    color = mix(curved, 12.92 * color, lessThanEqual(color, vec3(0.0031308)));
    if (anaglyph_red) color.r = pow(mix(color.b, color.g, ANAGLYPH_GREEN), 1.0 / ANAGLYPH_GAMMA);
    return vec4(color, 1);
}

// As lk_sphere_point.
vec3 surveyed(int index) {
    float z = 1.0 - (2.0 * float(index) + 1.0) / float(SURVEYED);
    float turn = 2.0 * PI * fract(0.38196601 * float(index));
    return vec3(sqrt(1.0 - z * z) * vec2(cos(turn), sin(turn)), z);
}

#if defined(VERTEX) && (defined(PASS_SHADOW) || defined(PASS_SKY) || defined(PASS_SKIN))
#ifdef ACTOR
layout(location = 0) in ivec4 vertices_and_u; // as lk_figure_vertex
layout(location = 1) in ivec4 shares_kind_and_v;
layout(location = 2) in ivec4 part_paint;

vec4 posed_texel(int steps, int texel) {
    int vertex = vertices_and_u.x + steps;
    return texelFetch(posed, ivec2(vertex % POSED_ROW * POSED_TEXELS + texel, vertex / POSED_ROW), 0);
}

vec3 position_mm() { return posed_texel(0, 0).xyz; }

// In the square of the sky's depths that belongs to a direction, from 0 to 1.
vec3 seen_from_sky(vec3 point_mm, int index, vec3 toward) {
    vec3 at = 0.5 + 0.49 * (point_mm - ball.xyz) * frame_about(-toward) / ball.w;
    vec2 square = vec2(index % SKY_MAPS_ACROSS, index / SKY_MAPS_ACROSS);
    return vec3((square + at.xy) / float(SKY_MAPS_ACROSS), at.z);
}
#else
layout(location = 0) in ivec4 position_and_x; // as lk_model_vertex
layout(location = 1) in ivec4 normal_and_y;
layout(location = 2) in ivec4 blocked;

vec3 position_mm() { return vec3(position_and_x.xyz) / STEPS_PER_MM; }
#endif
#endif

#if defined(PASS_SHADOW) || defined(PASS_SKY)
#ifdef PIXEL
void main() { pixel = vec4(0); }
#elif defined(PASS_SHADOW)
void main() { gl_Position = seen_by_lamp(position_mm()); }
#else
void main() {
    gl_Position = vec4(2.0 * seen_from_sky(position_mm(), gl_InstanceID, surveyed(gl_InstanceID)) - 1.0, 1);
}
#endif
#endif

#if defined(PASS_BACKDROP) || defined(PASS_PANEL)
SHARED vec2 corner; // of the clip square
#ifdef VERTEX
void main() {
    corner = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
    gl_Position = vec4(corner, 0, 1);
}
#elif defined(PASS_PANEL)
void main() { pixel = texture(panel, vec2(0.5, -0.5) * corner + 0.5); }
#else
// A probe that is the only light shows behind, far out of focus and subdued.
void main() {
    vec3 toward = normalize(eye_axes * vec3((corner - frustum.zw) / frustum.xy, 1));
    vec3 seen = sky_blurred(toward, 0.16);
    seen *= 0.3 / (1.0 + max(seen.r, max(seen.g, seen.b)));
    pixel = displayed(lamp_power > 0.0 || shading >= SHADING_ALBEDO ? PAPER / exposure : seen);
    if (anaglyph_red) pixel.r = pow(pixel.r, ANAGLYPH_GAMMA); // which would turn a dark grey red
}
#endif
#endif

#ifdef PASS_SKIN
centroid SHARED vec3 point_mm, smooth_normal;
SHARED vec2 uv;
centroid SHARED vec4 lamp_clip;
// The sky's light on the smooth surface, and the part of it that the mesh hides: diffuse red, green and
// blue, and then specular. Their ratio would interpolate badly where a bright source sets.
centroid SHARED vec4 whole_sky, hidden_sky;
#ifdef ACTOR
centroid SHARED vec3 tangent;
SHARED vec4 shares[SHOWN_EXPRESSIONS / 4]; // of each shown expression's maps
flat SHARED vec4 paint;
flat SHARED int kind;
#endif

#ifdef VERTEX
#ifdef ACTOR
void read_vertex() {
    smooth_normal = normalize(posed_texel(0, 1).xyz + 1e-12);
    uv = vec2(vertices_and_u.w, shares_kind_and_v.w) / FIGURE_ONE;
    kind = shares_kind_and_v.z, paint = vec4(part_paint) / FIGURE_COARSE_ONE;
    vec3 along = vec3(1e-3);
    for (int k = 0; k < 2; k++) {
        vec3 edge_mm = posed_texel(vertices_and_u[k + 1], 0).xyz - point_mm;
        along += float(shares_kind_and_v[k]) * normalize(edge_mm + 1e-6);
    }
    tangent = normalize(along - dot(along, smooth_normal) * smooth_normal + 1e-6);
    for (int i = 0; i < SHOWN_EXPRESSIONS / 4; i++) shares[i] = posed_texel(0, 2 + i);
}

// The point is lifted by about a texel, or the skin would shade itself at a slant.
float sky_hidden(int index, vec3 toward) {
    float texel_mm = 2.0 * ball.w * float(SKY_MAPS_ACROSS) / SHADOW_SIDE;
    float slant = length(cross(toward, smooth_normal));
    vec3 lifted_mm = point_mm + texel_mm * (0.2 + 1.1 * slant) * smooth_normal;
    return 1.0 - textureLod(sky_depths, seen_from_sky(lifted_mm, index, toward), 0.0);
}
#else
void read_vertex() {
    smooth_normal = normalize(vec3(normal_and_y.xyz) + 1e-6);
    uv = vec2(position_and_x.w, normal_and_y.w) / (STEPS_PER_TEXEL * vec2(textureSize(fine_maps, 0).xy));
}

float sky_hidden(int index, vec3 toward) { return float((blocked[index / 32] >> (index % 32)) & 1); }
#endif

void survey_sky() {
    vec3 mirrored = reflect(normalize(point_mm - eye_mm), smooth_normal);
    for (int i = 0; i < SURVEYED && sky_gain > 0.0; i++) {
        vec3 toward = surveyed(i);
        float facing = dot(toward, smooth_normal);
        if (facing <= 0.0) continue;
        vec3 light = sky_blurred(toward, 1.3 / sqrt(float(SURVEYED)));
        float spread = 1.15 - dot(toward, mirrored); // about as wide as skin's lobe
        vec4 share = vec4(light * facing, light.g / (spread * spread));
        whole_sky += share;
        hidden_sky += sky_hidden(i, toward) * share;
    }
}

void main() {
    point_mm = position_mm();
    read_vertex();
    lamp_clip = seen_by_lamp(point_mm + lift_mm * smooth_normal);
    whole_sky = vec4(1e-6), hidden_sky = vec4(0);
    survey_sky();
    gl_Position = project(point_mm, eye_mm, eye_axes, frustum);
}
#else

// The reduction of the maps whose texels match a pixel. At a slant it is up to a step sharper.
float level_of(sampler2DArray maps) {
    vec2 size = vec2(textureSize(maps, 0).xy), spans = vec2(length(dFdx(uv) * size), length(dFdy(uv) * size));
    return log2(max(sqrt(spans.x * spans.y), 0.5 * max(spans.x, spans.y)) + 1e-6);
}

// The layers are as render/live/maps.h describes them.
float plain_value(sampler2DArray maps, int layer) {
    return textureLod(maps, vec3(uv, layer), level_of(maps) - 0.5).r;
}

float squared_value(int layer) {
    float root = plain_value(soft_maps, layer);
    return root * root;
}

vec3 decoded(vec3 codes) { return (255.0 * codes - 128.0) / 127.0 + 1e-6; }

vec3 vector_value(sampler2DArray maps, int layer) {
    return decoded(vec3(plain_value(maps, layer), plain_value(maps, layer + 1),
                        plain_value(maps, layer + 2)));
}

// Point `index` of four that cover a pixel evenly.
vec2 within_pixel(int index) { return (vec2(index, ivec4(1, 3, 0, 2)[index]) - 1.5) / 4.0; }

// At each of those points. Pores smaller than a pixel widen its highlight, which a lobe on their mean normal
// would not show.
mat4x3 read_specular_normals() {
    mat2 footprint = mat2(dFdx(uv), dFdy(uv));
    float level = level_of(fine_maps) - 1.25;
    mat4x3 normals;
    for (int i = 0; i < 4; i++) {
        vec2 at = uv + footprint * within_pixel(i);
        vec3 codes;
        for (int k = 0; k < 3; k++)
            codes[k] = textureLod(fine_maps, vec3(at, FINE_SPECULAR_NORMAL + k), level).r;
        normals[i] = decoded(codes);
    }
    return normals;
}

struct Skin {
    vec3 albedo;
    float reflectance, roughness;
    mat4x3 specular_normals;
    vec3 specular_normal; // their mean
    mat3 diffuse_normals; // red's, green's and blue's
};

// Its normals are as the maps hold them, and have no mean yet.
Skin read_maps() {
    vec3 tint = decoded(vec3(plain_value(soft_maps, SOFT_RED), 0, plain_value(soft_maps, SOFT_BLUE)));
    vec3 roots = max(plain_value(fine_maps, FINE_BRIGHTNESS) + vec3(tint.r, -tint.r - tint.b, tint.b), 0.0);
    vec3 green = vector_value(fine_maps, FINE_GREEN_NORMAL);
    return Skin(map_ranges.x * roots * roots, map_ranges.y * squared_value(SOFT_SPECULAR),
                squared_value(SOFT_ROUGHNESS), read_specular_normals(), vec3(0),
                mat3(vector_value(soft_maps, SOFT_RED_NORMAL), green,
                     green + vector_value(soft_maps, SOFT_BLUE_NORMAL)));
}

#ifdef ACTOR
vec3 three_layers(sampler2DArray maps, vec2 at, int first, float level) {
    vec3 codes;
    for (int k = 0; k < 3; k++) codes[k] = textureLod(maps, vec3(at, first + k), level).r;
    return codes;
}

// As lk_look_at and lk_tangent_decode.
Skin posed_skin(Skin skin) {
    float fine_level = level_of(fine_changes) - 0.5, soft_level = level_of(soft_changes) - 0.5;
    float picture_level = level_of(pictures) - 0.5;
    vec3 normal = smooth_normal, wrinkle = vec3(0);
    mat2x3 bend = mat2x3(dFdx(normal), dFdy(normal)); // an eye's glint is smaller than a pixel
    if (kind >= KIND_PAINT) {
        for (int i = 0; i < 4; i++) skin.specular_normals[i] = normal + bend * within_pixel(i);
        vec3 roots = three_layers(pictures, fract(uv), 3 * max(kind - KIND_PICTURE, 0), picture_level);
        return Skin(kind == KIND_PAINT ? paint.rgb : roots * roots, PART_REFLECTANCE, paint.a,
                    skin.specular_normals, normal, mat3(normal, normal, normal));
    }
    vec4 own_shares[SHOWN_EXPRESSIONS / 4] = shares;
    for (int i = 0; i < shown_count; i++) {
        float share = own_shares[i / 4][i % 4];
        if (share == 0.0) continue;
        int first_fine = FINE_CHANGE_LAYERS * shown[i], first_soft = SOFT_CHANGE_LAYERS * shown[i];
        vec3 fine = share * decoded(three_layers(fine_changes, uv, first_fine, fine_level));
        vec3 soft = share * decoded(three_layers(soft_changes, uv, first_soft, soft_level));
        vec3 gloss = share * decoded(textureLod(soft_changes, vec3(uv, first_soft + 3), soft_level).rrr);
        wrinkle += vec3(fine.xy, soft.z);
        vec3 tint = vec3(soft.x, -soft.x - soft.y, soft.y);
        skin.albedo += CHANGE_MOST_ALBEDO * fine.z + CHANGE_MOST_TINT * tint;
        skin.reflectance += CHANGE_MOST_SPECULAR * gloss.x;
    }
    skin.albedo = clamp(skin.albedo, 0.0, 1.0), skin.reflectance = max(skin.reflectance, 0.0);
    mat3 frame = mat3(tangent, (kind == KIND_MIRRORED_SKIN ? -1.0 : 1.0) * cross(normal, tangent), normal);
    for (int i = 0; i < 4; i++) skin.specular_normals[i] = frame * (skin.specular_normals[i] + wrinkle);
    for (int k = 0; k < 3; k++)
        skin.diffuse_normals[k] = frame * (skin.diffuse_normals[k] + WRINKLE_SHARES[k] * wrinkle);
    return skin;
}

vec3 matte_normal(Skin skin) { return skin.specular_normal; }

// Where a thin part such as an ear passes through itself, grey would catch the eye.
vec3 inside_color(Skin skin) { return 8.0 * skin.albedo; }
#else
Skin posed_skin(Skin skin) { return skin; }

vec3 matte_normal(Skin skin) {
    return normalize(skin.specular_normal + vector_value(fine_maps, FINE_MESH_NORMAL));
}

vec3 inside_color(Skin skin) { return vec3(1); }
#endif

Skin read_skin() {
    Skin skin = posed_skin(read_maps());
    for (int i = 0; i < 4; i++) skin.specular_normals[i] = normalize(skin.specular_normals[i]);
    for (int k = 0; k < 3; k++) skin.diffuse_normals[k] = normalize(skin.diffuse_normals[k]);
    skin.specular_normal = normalize(skin.specular_normals * vec4(1));
    skin.roughness = max(skin.roughness, 0.02);
    return skin;
}

// As lk_specular_lobe.
float specular_lobe(vec3 normal, vec3 to_eye, vec3 to_light, float roughness) {
    float nl = max(dot(normal, to_light), 0.0), nv = max(dot(normal, to_eye), 0.02);
    float vh = sqrt(max(0.5 + 0.5 * dot(to_eye, to_light), 1e-4));
    float nh = min((nl + nv) / (2.0 * vh), 1.0), a2 = roughness * roughness;
    float spread = nh * nh * (a2 - 1.0) + 1.0;
    float masking = 2.0 * (nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2));
    float c = 1.0 - vh, gain = 1.0 + (1.0 / SKIN_REFLECTANCE - 1.0) * c * c * c * c * c;
    return a2 * nl * gain / (PI * spread * spread * masking);
}

// As the path tracer does, where a pore's far wall faces away.
vec3 facing_eye(vec3 normal, vec3 to_eye) {
    return normalize(normal + max(0.02 - dot(normal, to_eye), 0.0) * to_eye);
}

float lamp_specular(Skin skin, vec3 to_eye, vec3 to_lamp) {
    float sum = 0.0;
    for (int i = 0; i < 4; i++)
        sum += specular_lobe(facing_eye(skin.specular_normals[i], to_eye), to_eye, to_lamp, skin.roughness);
    return sum / 4.0;
}

float lamp_irradiance() {
    vec3 at = 0.5 * lamp_clip.xyz / lamp_clip.w + 0.5, offset_m = (lamp_mm - point_mm) / 1000.0;
    float lit = 0.0;
    for (int i = 0; i < 4; i++)
        lit += texture(shadow_map, at + vec3(2.5 * within_pixel(i), -1) / SHADOW_SIDE);
    return lit / 4.0 * lamp_power / dot(offset_m, offset_m);
}

// The lobe's integral over the sky, from a fixed set of its normals. Each looks at the sky blurred to the
// solid angle that it stands for (Krivanek and Colbert's filtered importance sampling).
vec3 sky_specular(Skin skin, vec3 to_eye) {
    const int COUNT = 12;
    vec3 normal = facing_eye(skin.specular_normal, to_eye), sum = vec3(0);
    vec3 side = normalize(cross(normal, to_eye) + 1e-6);
    mat3 frame = mat3(side, cross(normal, side), normal);
    float a2 = skin.roughness * skin.roughness;
    for (int i = 0; i < COUNT && sky_gain * skin.reflectance > 0.0; i++) {
        float share = (float(i) + 0.5) / float(COUNT), turn = 2.39996323 * float(i);
        float cosine2 = (1.0 - share) / (1.0 + (a2 - 1.0) * share), spread = cosine2 * (a2 - 1.0) + 1.0;
        vec3 facet = frame * vec3(sqrt(1.0 - cosine2) * vec2(cos(turn), sin(turn)), sqrt(cosine2));
        vec3 to_light = reflect(-to_eye, facet);
        float density = a2 * sqrt(cosine2) / (PI * spread * spread); // of facets
        float angle = 4.0 * max(dot(facet, to_eye), 0.0) / (density * float(COUNT));
        sum += angle * specular_lobe(normal, to_eye, to_light, skin.roughness) *
               sky_blurred(to_light, sqrt(angle / (2.0 * PI)) + 1e-6);
    }
    return sum;
}

vec3 lit(Skin skin, vec3 to_eye) {
    vec3 to_lamp = normalize(lamp_mm - point_mm), diffuse = vec3(0), specular = vec3(0);
    if (lamp_power > 0.0) {
        float irradiance = lamp_irradiance();
        diffuse = irradiance / PI * max(to_lamp * skin.diffuse_normals, 0.0);
        specular = vec3(irradiance * lamp_specular(skin, to_eye, to_lamp));
    }
    if (sky_gain > 0.0) {
        mat3 normals = skin.diffuse_normals;
        vec4 open = clamp(1.0 - hidden_sky / whole_sky, 0.0, 1.0);
        diffuse += open.rgb *
                   vec3(sky_diffuse(normals[0]).r, sky_diffuse(normals[1]).g, sky_diffuse(normals[2]).b);
        specular += open.a * sky_specular(skin, to_eye);
    }
    return skin.albedo * diffuse + skin.reflectance * specular;
}

vec3 one_map(Skin skin) {
    if (shading == SHADING_ALBEDO) return skin.albedo;
    if (shading == SHADING_SPECULAR) return vec3(SPECULAR_GAIN * skin.reflectance);
    if (shading == SHADING_ROUGHNESS) return vec3(skin.roughness);
    if (shading == SHADING_NORMAL_SPECULAR) return 0.5 * skin.specular_normal + 0.5;
    return 0.5 * skin.diffuse_normals[clamp(shading - SHADING_NORMAL_RED, 0, 2)] + 0.5;
}

void main() {
    Skin skin = read_skin();
    vec3 to_eye = normalize(eye_mm - point_mm);
    if (shading == SHADING_LAMBERT || shading == SHADING_CLAY) {
        vec3 own = matte_normal(skin);
        skin.diffuse_normals = mat3(own, own, own);
        skin.reflectance = 0.0;
        if (shading == SHADING_CLAY) skin.albedo = vec3(CLAY_ALBEDO);
    }
    vec3 color = shading >= SHADING_ALBEDO ? one_map(skin) : lit(skin, to_eye);
    // A head is an open shell. Its inside is unlit, as the maps would make it look convex.
    float inward = -dot(normalize(smooth_normal), to_eye);
    pixel = displayed(!gl_FrontFacing && inward > 0.1 ? (0.02 + 0.04 * inward) * inside_color(skin) : color);
}
#endif
#endif
