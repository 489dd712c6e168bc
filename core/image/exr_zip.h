// core/image/exr_zip.h: EXR's ZIP chunks through libdeflate, which is several times as fast as the zlib that
// OpenEXRCore 3.1 calls. Each stands in for a stage of the library's pipeline. Private to core/image/.
#pragma once
#include <openexr.h>

exr_result_t lk_exr_zip(exr_encode_pipeline_t *encoder);
exr_result_t lk_exr_unzip(exr_decode_pipeline_t *decoder);
