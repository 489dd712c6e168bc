// reconstruct/maps/gradient/transport.h: how every site answers each condition, given the subject's shape:
// the rig's lights less their shadows, light bounced from the subject itself, and the specular lobe.
#pragma once
#include "reconstruct/maps/gradient/separation.h"
#include "reconstruct/maps/gradient/sites.h"

// The three colours of diffuse light are lobes 0 to 2.
enum { LK_LOBE_SPECULAR = 3, LK_LOBE_COUNT };

// The transport is an image on the sites' grid, continued beyond the subject. These are its channels.
enum {
    LK_TRANSPORT_NORMAL = 0, // the direction that the diffuse responses are about
    LK_TRANSPORT_MIRROR = 3, // and the specular ones
    // From 0 to 1: how far specular light is to be trusted for the normal, and for its own strength.
    LK_TRANSPORT_TILT_TRUST = 6,
    LK_TRANSPORT_STRENGTH_TRUST,
    LK_TRANSPORT_CONFIDENCE, // from 0 to 1: low where grazing, shadowed or beyond the stereo shape
    LK_TRANSPORT_ROUGHNESS,  // GGX alpha: fitted where the gradients allow, else skin's usual
    LK_TRANSPORT_LEAK, // the share of the lobe that perfect polarisers leak, not being tuned for this place
    LK_TRANSPORT_RESPONSES,
};

LK_INLINE int lk_transport_response(int condition, int lobe) {
    return LK_TRANSPORT_RESPONSES + condition * (3 * LK_LOBE_COUNT + 1) + 3 * lobe;
}

// That leak's light in the condition's cross frame, on the scale of the parallel frame's excess over it.
LK_INLINE int lk_transport_leaked(int condition) { return lk_transport_response(condition, LK_LOBE_COUNT); }

LK_INLINE lk_vec3 lk_transport_vector(const lk_image *transport, int first, size_t index) {
    const lk_image three = lk_image_channels(transport, first, 3);
    return lk_image_get3(&three, index);
}

// The caller frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_transport_create(lk_image *out, const lk_sites *sites, const lk_rig *rig,
                                            const lk_conditions *conditions, const lk_separation *separation,
                                            const lk_job *job, lk_error *err);
