/* The tracer's work for a program that Hotwick starts. It traces the program and its descendants
 * throughout, and has each new thread set a timer on its own CPU time. The kernel raises that
 * timer's signal only on the way back to user code, so no system call is interrupted. The tracer
 * takes a sample in place of delivering it.
 *
 * The process that is about to become the program asks for this with HW_TRACE_SIGNAL. */
#pragma once

#include <glib.h>

/* Returns when the program and its descendants have gone, or the recorder has. */
void hw_follower_run (gint64 interval, gboolean all_threads, gboolean children);
