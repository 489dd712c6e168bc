#include "core/formats/bvh.h"

#include "core/memory.h"
#include "core/whole_file.h"

#include <ctype.h>
#include <string.h>

#define MOST_NUMBER 1e9

static const char *const channel_names[6] = {"Xposition", "Yposition", "Zposition",
                                             "Xrotation", "Yrotation", "Zrotation"};

typedef struct {
    const char *path, *text, *at; // the text ends with a zero
    lk_error *err;
} reader;

static int line_number(const reader *r) {
    int line = 1;
    for (const char *c = r->text; c < r->at; c++) line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

#define fail_at(r, format, ...)                                                                              \
    lk_fail((r)->err, LK_BAD_INPUT, "%s: line %d: " format, (r)->path, line_number(r), __VA_ARGS__)

static void skip_space(reader *r) {
    while (isspace((unsigned char)*r->at)) r->at++;
}

static lk_status fail_expecting(reader *r, const char *wanted) {
    skip_space(r);
    if (!*r->at) return fail_at(r, "the file ends, expected %s", wanted);
    char found[25] = "";
    for (size_t i = 0; i + 1 < sizeof found && r->at[i] && !isspace((unsigned char)r->at[i]); i++)
        found[i] = isascii((unsigned char)r->at[i]) ? r->at[i] : '?';
    return fail_at(r, "found \"%s\", expected %s", found, wanted);
}

static bool take(reader *r, const char *word) {
    skip_space(r);
    const size_t length = strlen(word);
    if (strncasecmp(r->at, word, length) != 0) return false;
    if (isalpha((unsigned char)word[length - 1]) && isalpha((unsigned char)r->at[length])) return false;
    r->at += length;
    return true;
}

static lk_status expect(reader *r, const char *word) {
    return take(r, word) ? LK_OK : fail_expecting(r, word);
}

static lk_status read_number(double *out, reader *r, double least, double most, const char *wanted) {
    skip_space(r);
    char *end;
    *out = strtod(r->at, &end);
    const bool ends = !*end || *end == '}' || isspace((unsigned char)*end);
    if (end == r->at || !ends || !(*out >= least && *out <= most)) return fail_expecting(r, wanted);
    r->at = end;
    return LK_OK;
}

static lk_status read_floats(float *out, int count, reader *r) {
    for (int i = 0; i < count; i++) {
        double value;
        const lk_status status = read_number(&value, r, -MOST_NUMBER, MOST_NUMBER, "a number");
        if (status) return status;
        out[i] = (float)value;
    }
    return LK_OK;
}

// The rest of the line, since some programs put spaces in names.
static lk_status read_name(char out[LK_BVH_NAME_BYTES], reader *r) {
    r->at += strspn(r->at, " \t");
    size_t length = strcspn(r->at, "{\r\n");
    while (length && isspace((unsigned char)r->at[length - 1])) length--;
    if (!length || length >= LK_BVH_NAME_BYTES)
        return fail_at(r, "a joint's name has %zu bytes, expected 1 to %d", length, LK_BVH_NAME_BYTES - 1);
    memcpy(out, r->at, length);
    r->at += length;
    return LK_OK;
}

static lk_status read_channels(lk_bvh_joint *joint, reader *r) {
    double count;
    const lk_status status = read_number(&count, r, 0, 6, "0 to 6 channels");
    for (; !status && joint->channel_count < (int)count; joint->channel_count++) {
        unsigned char channel = 0;
        while (channel < 6 && !take(r, channel_names[channel])) channel++;
        if (channel == 6) return fail_expecting(r, "a channel, such as Xposition or Zrotation");
        joint->channels[joint->channel_count] = channel;
    }
    return status;
}

static int channel_total(const lk_bvh *bvh) {
    if (!bvh->joint_count) return 0;
    const lk_bvh_joint *last = &bvh->joints[bvh->joint_count - 1];
    return last->first_channel + last->channel_count;
}

// Up to its children.
static lk_status open_joint(lk_bvh *bvh, int parent, bool is_end, reader *r) {
    if (bvh->joint_count == LK_BVH_MAX_JOINTS)
        return fail_at(r, "more than the %d joints allowed", LK_BVH_MAX_JOINTS);
    lk_bvh_joint joint = {.parent = parent, .first_channel = channel_total(bvh)};
    float offset[3];
    lk_status status;
    LK_TRY(read_name(joint.name, r));
    LK_TRY(expect(r, "{"));
    LK_TRY(expect(r, "OFFSET"));
    LK_TRY(read_floats(offset, 3, r));
    if (take(r, "CHANNELS")) LK_TRY(read_channels(&joint, r));
    joint.offset = (lk_vec3){offset[0], offset[1], offset[2]};
    if (is_end) joint.name[0] = 0;
    bvh->joints[bvh->joint_count++] = joint;
done:
    return status;
}

static lk_status read_hierarchy(lk_bvh *bvh, reader *r) {
    lk_status status = expect(r, "HIERARCHY");
    for (int open = -1, depth = 0; !status;) {
        if (depth && take(r, "}")) {
            open = bvh->joints[open].parent, depth--;
            continue;
        }
        if (!depth && bvh->joint_count && take(r, "MOTION")) break;
        const bool is_end = depth && take(r, "End");
        if (!is_end && !take(r, depth ? "JOINT" : "ROOT"))
            return fail_expecting(r, depth ? "JOINT, End Site or }" : "ROOT, and then MOTION");
        if (++depth > LK_BVH_MAX_DEPTH)
            return fail_at(r, "joints are nested deeper than the %d allowed", LK_BVH_MAX_DEPTH);
        status = open_joint(bvh, open, is_end, r);
        open = bvh->joint_count - 1;
    }
    return status;
}

static lk_status read_motion(lk_bvh *bvh, reader *r) {
    const int width = channel_total(bvh);
    double frames, interval_s;
    lk_status status;
    if (!width) return fail_at(r, "%s", "no joint has a channel");
    LK_TRY(expect(r, "Frames"));
    LK_TRY(expect(r, ":"));
    LK_TRY(read_number(&frames, r, 1, LK_MAX_KEYS, "1 to 1000000 frames"));
    LK_TRY(expect(r, "Frame"));
    LK_TRY(expect(r, "Time"));
    LK_TRY(expect(r, ":"));
    LK_TRY(read_number(&interval_s, r, 1e-5, 3600, "a time from 0.00001 to 3600 seconds"));
    // Each number takes a digit and a space, which bounds the memory by the file's size.
    if (frames * width * 2 > (double)strlen(r->at))
        return fail_at(r, "the file is too short for %.0f frames of %d channels", frames, width);
    LK_TRY(lk_keys_create(&bvh->motion, (int)frames, width, r->err));
    for (int frame = 0; frame < bvh->motion.count; frame++) {
        bvh->motion.times[frame] = frame * interval_s;
        LK_TRY(read_floats(lk_keys_value(&bvh->motion, frame), width, r));
        r->at += strspn(r->at, " \t");
        if (*r->at && !isspace((unsigned char)*r->at))
            return fail_at(r, "frame %d does not have the %d numbers that the joints call for", frame + 1,
                           width);
    }
    skip_space(r);
    if (*r->at) status = fail_at(r, "the motion goes on past its %d frames", bvh->motion.count);
done:
    return status;
}

lk_status lk_bvh_read(lk_bvh *out, const char *path, lk_error *err) {
    *out = (lk_bvh){0};
    char *text;
    lk_status status = lk_file_read_text(&text, path, LK_BVH_MAX_BYTES, err);
    if (status) return status;
    reader r = {path, text, text, err};

    LK_TRY(LK_ALLOCATE(out->joints, LK_BVH_MAX_JOINTS, err));
    LK_TRY(read_hierarchy(out, &r));
    status = read_motion(out, &r);
done:

    free(text);
    if (status) lk_bvh_free(out);
    return status;
}

void lk_bvh_free(lk_bvh *bvh) {
    free(bvh->joints);
    lk_keys_free(&bvh->motion);
    *bvh = (lk_bvh){0};
}

int lk_bvh_find(const lk_bvh *bvh, const char *name) {
    int found = -1;
    for (int i = 0; i < bvh->joint_count; i++) {
        const char *own = bvh->joints[i].name;
        if (strlen(own) < strlen(name)) continue;
        const char *ending = own + strlen(own) - strlen(name);
        if (strcasecmp(ending, name) != 0) continue;
        if (ending == own) return i;
        if (found < 0 && !isalpha((unsigned char)ending[-1])) found = i;
    }
    return found;
}

// A channel of position takes the place of the offset, and the first rotation listed is the outermost.
static lk_placement parent_from_joint(const lk_bvh_joint *joint, const float *values) {
    static const lk_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    float position[3] = {joint->offset.x, joint->offset.y, joint->offset.z};
    lk_placement pose = lk_unmoved;
    for (int i = 0; i < joint->channel_count; i++) {
        const int channel = joint->channels[i];
        const float value = values[joint->first_channel + i];
        if (channel < 3)
            position[channel] = value;
        else
            pose.rotation =
                lk_rotation_compose(pose.rotation, lk_rotation_about(axes[channel - 3], value * LK_PI / 180));
    }
    pose.translation_mm = (lk_vec3){position[0], position[1], position[2]};
    return pose;
}

lk_placement lk_bvh_pose(const lk_bvh *bvh, int joint, int frame) {
    lk_placement pose = lk_unmoved;
    for (; joint >= 0; joint = bvh->joints[joint].parent) {
        const lk_placement own = parent_from_joint(&bvh->joints[joint], lk_keys_value(&bvh->motion, frame));
        pose.translation_mm = lk_place_point(&own, pose.translation_mm);
        pose.rotation = lk_rotation_compose(own.rotation, pose.rotation);
    }
    return pose;
}

float lk_bvh_height(const lk_bvh *bvh) {
    float low = FLT_MAX, high = -FLT_MAX;
    for (int i = 0; i < bvh->joint_count; i++) {
        float y = 0;
        for (int joint = i; joint >= 0; joint = bvh->joints[joint].parent) y += bvh->joints[joint].offset.y;
        low = lk_min(low, y), high = lk_max(high, y);
    }
    return high - low;
}
