/* What the tests of .NET share. */
#pragma once

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

typedef struct {
  HwTestRuntime runtime;
  HwTestSetting setting;
  const char *launcher;
  const char *source;
  const char *assembly;
  gboolean suspends; /* hw_test_dotnet_record() asks for the runtime sampler */
} HwTestDotnet;

typedef void (*HwTestDotnetFunc) (const HwTestDotnet *self);

/* What Scenarios.cs is compiled with. */
extern const char *const hw_test_dotnet_options[];

/* Adds @func as /RUNTIME/@name, for one runtime or for both. It is skipped if that is missing. */
void hw_test_dotnet_add_for (HwTestRuntime runtime, const char *name, HwTestSetting setting,
                             HwTestDotnetFunc func);
void hw_test_dotnet_add (const char *name, HwTestSetting setting, HwTestDotnetFunc func);

/* Records one of the scenarios and checks its exit status. @option is for Hotwick, @variable is a
 * NAME=VALUE for the program, and @argument is the scenario's; each may be NULL. */
HwTestRecording *hw_test_dotnet_record (const HwTestDotnet *self, const char *option,
                                        const char *variable, const char *scenario,
                                        const char *argument, int status);

/* The milliseconds of CPU time in the stacks that match @pattern. */
gint64 hw_test_dotnet_get_ms (const HwTestRecording *recording, const char *pattern);

/* Checks that both methods that fault in the scenario FaultAtStart are named in @metric. */
void hw_test_dotnet_assert_faults_named (const HwTestRecording *recording, const char *metric);

void hw_test_dotnet_add_event_tests (void);
void hw_test_dotnet_add_real_tests (void);
void hw_test_dotnet_add_stack_tests (void);
void hw_test_dotnet_add_wall_tests (void);
