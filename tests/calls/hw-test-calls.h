/* What the tests of calls and coverage share. */
#pragma once

#include "engine/session/hw-session.h"
#include "record/hw-test-record.h"

#define FIB_20_CALLS 21891

/* Records with `--mode=calls ARGUMENTS…` as an ordinary user, and expects an exit status of 0. */
#define hw_test_record_calls(...)                                                                  \
  hw_test_expect_success (hw_test_record (HW_TEST_AS_USER, "--mode=calls", __VA_ARGS__))
#define hw_test_record_coverage(...)                                                               \
  hw_test_expect_success (hw_test_record (HW_TEST_AS_USER, "--mode=coverage", __VA_ARGS__))

#define hw_assert_calls(recording, pattern, count)                                                 \
  g_assert_cmpint (hw_test_sum ((recording)->profile, "calls", (pattern)), ==, (count))

static inline HwTestRecording *
hw_test_expect_success (HwTestRecording *recording)
{
  hw_test_assert_recorded (recording, 0);
  return recording;
}

/* How many rows have a path that matches @pattern, whatever their weights. */
static inline guint
hw_test_count_rows (const HwTestRecording *recording, const char *pattern)
{
  const HwProfile *profile = recording->profile;
  guint count = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);

    count += g_regex_match_simple (pattern, path, 0, 0);
  }
  return count;
}

static inline void
hw_wait_for_output (HwSession *session)
{
  for (;; g_main_context_iteration (NULL, TRUE)) {
    g_autofree char *text = hw_session_take_output (session);

    if (text != NULL && text[0] != '\0')
      return;
  }
}
