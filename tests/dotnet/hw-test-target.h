/* A .NET program for a test to attach to. */
#pragma once

#include "dotnet/hw-test-dotnet.h"

#include <gio/gio.h>

/* It runs until its input ends. */
typedef struct {
  GSubprocess *process;
  HwTestSetting setting;
  guint32 pid;
  char option[32];
} HwTestTarget;

/* @prefix holds variables for the program, and then maybe a command that runs it. Returns once it
 * has printed a byte. */
HwTestTarget hw_test_target_start (const HwTestDotnet *self, const char *scenario,
                                   const char *const *prefix);
/* The scenarios exit with an error if a sleep is cut short or an alternate stack is touched. */
void hw_test_target_finish (HwTestTarget *target);

/* How often @part is in the file @name of its folder in /proc. */
guint hw_test_target_count (const HwTestTarget *target, const char *name, const char *part);

typedef struct {
  gint64 threads, descriptors, resident, mappings;
} HwTestLevel;

HwTestLevel hw_test_target_measure (const HwTestTarget *target);
