/* Seeded random profiles that use every table, and an exact comparison of two profiles. */
#pragma once

#include "engine/model/hw-builder.h"

/* Adds about @size rows to each table of @builder, and edits some that are there. */
void hw_test_grow_randomly (HwBuilder *builder, GRand *rand, int size);

/* Compares all but the format version. */
void hw_test_assert_same_profile (const HwProfile *actual, const HwProfile *expected);

/* Asserts every invariant of hw-rows.h. */
void hw_test_assert_sound (const HwProfile *profile);

/* Returns a new string with a line for each warning. */
char *hw_test_dup_warnings (const HwProfile *profile);
