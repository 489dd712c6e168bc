// reconstruct/check/check.h: whether a take's photographs are what it claims, and good enough to scan.
#pragma once
#include "core/job.h"
#include "reconstruct/check/verdict.h"

// Reads every photograph, and adds what it finds to `verdict`. A faulty take is no failure: see
// lk_verdict_refuse. Whether the frames listed are enough for a scan is for lk_plan_take to say.
LK_MUST_CHECK lk_status lk_check_take(lk_verdict *verdict, const lk_take *take, const lk_job *job,
                                      lk_error *err);
