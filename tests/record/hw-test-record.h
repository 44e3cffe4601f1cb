/* Records real programs through hotwick-cli, the way a user would. */
#pragma once

#include "support/hw-test-profile.h"
#include "support/hw-test-run.h"

#include <gio/gio.h>

typedef enum {
  HW_TEST_PLAIN = 0,
  HW_TEST_DENY_PERF = 1 << 0, /* a seccomp filter makes perf_event_open() fail */
  HW_TEST_AS_USER = 1 << 1,   /* under root, become an ordinary user who can read the build tree */
  HW_TEST_NO_LOCKED_MEMORY = 1 << 2, /* ulimit -l 0, and a user that no other test has */
  HW_TEST_DENY_TRACE = 1 << 3,       /* a filter makes ptrace() and process_vm_readv() fail */
  HW_TEST_DENY_DEBUGGING = 1 << 4,   /* no other process's memory can be read, as under Yama */
  HW_TEST_AS_MOST_USERS = HW_TEST_DENY_PERF | HW_TEST_AS_USER,
} HwTestSetting;

typedef struct {
  HwTestRun *run;
  HwProfile *profile; /* NULL if no session was written */
  const char *path;
} HwTestRecording;

/* Runs `hotwick-cli record -o SCRATCH ARGUMENTS…`; the arguments include the "--". */
HwTestRecording *hw_test_recordv (HwTestSetting setting, const char *const *arguments);
#define hw_test_record(setting, ...)                                                               \
  hw_test_recordv ((setting), (const char *const[]){ __VA_ARGS__, NULL })
void hw_test_recording_free (HwTestRecording *self);

/* A path in the scratch folder that has not been used. */
const char *hw_test_new_session_path (void);

/* Starts the same command, and returns it once it has begun to write to @path. */
GSubprocess *hw_test_start_recorderv (HwTestSetting setting, const char *path,
                                      const char *const *arguments);
#define hw_test_start_recorder(setting, path, ...)                                                 \
  hw_test_start_recorderv ((setting), (path), (const char *const[]){ __VA_ARGS__, NULL })

/* Starts a program to attach to, with pipes for its input and output. */
GSubprocess *hw_test_start_targetv (HwTestSetting setting, const char *const *command);
#define hw_test_start_target(setting, ...)                                                         \
  hw_test_start_targetv ((setting), (const char *const[]){ __VA_ARGS__, NULL })
/* Waits for its next line, and returns that as a new string. */
char *hw_test_read_line (GSubprocess *target);

/* Starts @command, attaches once it has printed a line, and records to its end. @printed gets its
 * second line, as a new string. */
HwTestRecording *hw_test_record_attachedv (const char *const *command, char **printed);
#define hw_test_record_attached(printed, ...)                                                      \
  hw_test_record_attachedv ((const char *const[]){ __VA_ARGS__, NULL }, (printed))

/* Returns whether a recording with @option is allowed. If not, the test is skipped, or fails in CI.
 */
gboolean hw_test_need_kernel_sampler (HwTestSetting setting, const char *option);

/* The same, for the programs that are built as 32-bit code. */
gboolean hw_test_need_32_bit (void);

/* Builds tests/record/programs/@name.go, and returns the program's path. Without Go it returns
 * NULL, and the test is skipped, or fails in CI. */
const char *hw_test_build_go (const char *name);

/* Returns a new profile, or NULL if there is no file at @path. */
HwProfile *hw_test_open_session (const char *path);

/* The per cent of @metric in the stacks that match the regular expression @pattern. */
double hw_test_share (const HwProfile *profile, const char *metric, const char *pattern);

/* The same, of the CPU time that has a stack; it fails unless most has one. The test programs keep
 * reading their CPU clocks, where an ordinary user's kernel sampler is blind, and some have threads
 * that live for a tick or two. */
double hw_test_share_of_seen (const HwProfile *profile, const char *pattern);

/* Returns a new string: all the session's warnings, one to a line. */
char *hw_test_get_warnings (const HwProfile *profile);

/* Fails, showing what was printed, unless there is a session and the exit status is @status. */
void hw_test_assert_recorded (const HwTestRecording *self, int status);

/* The path of one of the programs or libraries in tests/record/programs. */
#define HW_TEST_PROGRAM(name) hw_test_built ("tests/record/programs/" name)
#define HW_TEST_SCENARIO HW_TEST_PROGRAM ("scenario")
#define HW_TEST_SCENARIO_32 HW_TEST_PROGRAM ("scenario-32")

/* Adds @test twice below @path: as it comes, and as an ordinary user without the perf clock. It
 * gets the HwTestSetting as its data. */
void hw_test_add_for_each_clock (const char *path, GTestDataFunc test);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTestRecording, hw_test_recording_free)
