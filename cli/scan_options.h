// cli/scan_options.h: the settings of a scan, for `reconstruct` and `batch`.
#pragma once
#include <argp.h>

// A child parser for --detail, --remove-dots and --draft. Its input is an lk_scan_settings.
extern const struct argp lk_scan_parser;
