/* Records programs/scenes.py under the system's Python, and under each version that is provided. */
#pragma once

#include "record/hw-test-record.h"

#define HW_TEST_SYSTEM_PYTHON "/usr/bin/python3"

/* @python is the interpreter's path. */
typedef void (*HwTestPython) (const char *python);

/* Adds @test below @path for the system's Python, and for those of @versions, such as "3.10 3.14",
 * whose variable is set: HW_TEST_PYTHON310 and so on. In CI each must be. */
void hw_test_add_for_pythons (const char *path, const char *versions, HwTestPython test);
#define HW_TEST_ALL_PYTHONS "3.10 3.11 3.12 3.13 3.14"

/* The path of a copy of scenes.py that any user may read. */
const char *hw_test_get_scenes (void);
/* Fails unless the scene ends well. @argument may be NULL. */
HwTestRecording *hw_test_record_scene (HwTestSetting setting, const char *option,
                                       const char *python, const char *scene, const char *argument);

/* The nanoseconds that a scene's @output gives for @part. */
double hw_test_get_spent (const char *output, const char *part);
/* Sums @metric over the stacks that have the line of scenes.py that is marked "line: @mark". */
gint64 hw_test_sum_at_line (const HwProfile *profile, const char *metric, const char *mark);
/* Returns the first function of this plain name, or fails. */
const HwFunction *hw_test_find_function (const HwProfile *profile, const char *name);

/* Judges the scene "split" by its own clocks. Up to @leeway nanoseconds may be missing from a part.
 */
void hw_test_assert_split (const HwProfile *profile, const char *output, gint64 leeway);
