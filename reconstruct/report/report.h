// reconstruct/report/report.h: report.html, which shows a scan and its checks in one offline file.
#pragma once
#include "core/output.h"
#include "reconstruct/check/verdict.h"
#include "reconstruct/surface/fusion.h"

#define LK_SCAN_REPORT "report.html"

// Adds the report to a scan's folder, whose maps, masks and preview are already written. `verdict` may be
// NULL.
LK_MUST_CHECK lk_status lk_report_write(const lk_output *folder, const lk_scan *scan,
                                        const lk_fusion *surface, const lk_verdict *verdict,
                                        const lk_job *job, lk_error *err);
