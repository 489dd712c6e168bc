// cli/countdown.h: progress that says how much time is left.
#pragma once
#include "cli/command.h"

typedef struct {
    const lk_command *command;
    const double *seconds_left; // 0 while there is no telling
    char last_step[128];
    double last_s;
} lk_countdown;

// The command's job, but that a terminal gets the time left all along, and a log with each step and every
// half minute. Borrows `clock`.
lk_job lk_countdown_job(lk_countdown *clock);
