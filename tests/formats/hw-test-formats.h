/* Opens text as a user's file would be opened, and lists a profile's stacks without the query
 * layer's help. */
#pragma once

#include "engine/formats/hw-formats.h"
#include "store/hw-test-random.h"
#include "support/hw-test-profile.h"
#include "support/hw-test-run.h"

/* Returns the path of a scratch file with those contents. @length may be -1. */
const char *hw_test_save (const char *data, gssize length);

/* These return a new profile, or fail the test. */
HwProfile *hw_test_open (const char *path);
HwProfile *hw_test_import (const char *text);

/* Asserts that a file with @text is refused with a message that contains @part. */
void hw_test_assert_refused (const char *text, gssize length, const char *part);

/* Returns the path of a scratch file. @query may be NULL, for everything. */
const char *hw_test_export (HwProfile *profile, const HwQuery *query, const char *format);

/* Returns a new string: a sorted line "a;b 5" for each stack with weight in @metric, which is NULL
 * for the first. With @leaves, a line is for an innermost function. */
char *hw_test_list_stacks (const HwProfile *profile, const char *metric, gboolean leaves);
void hw_test_assert_stacks (const HwProfile *profile, const char *metric, const char *expected);

/* @part is NULL for no warning at all. */
void hw_test_assert_warning (const HwProfile *profile, const char *part);

/* Returns a new string: a line "pid/tid process/thread" for each thread. */
char *hw_test_list_threads (const HwProfile *profile);
void hw_test_assert_threads (const HwProfile *profile, const char *expected);
