/* Makes and measures profiles in the plainest way, for tests to compare the engine against. */
#pragma once

#include "engine/model/hw-builder.h"

/* Interns the stack "main;parse;read". */
guint32 hw_test_intern_path (HwBuilder *builder, const char *path);

/* Returns a new profile with one thread and a "cpu" metric. Each of @lines is a path, a space and a
 * weight in nanoseconds, and makes one sample; they are a millisecond apart. */
HwProfile *hw_test_profile_new (const char *lines);

/* Returns a new string: the names in @stack from the root, inlined ones too, joined by ";".
 * Methods have their plain names, since their qualifiers depend on what else was sampled. */
char *hw_test_stack_to_path (const HwProfile *profile, guint32 stack);

/* Sums @metric over the samples whose path matches the regular expression @pattern. */
gint64 hw_test_sum (const HwProfile *profile, const char *metric, const char *pattern);

/* Counts the spans of @category whose name matches the glob @name, and whose path matches the
 * regular expression @pattern if that is not NULL. */
guint hw_test_count_spans (const HwProfile *profile, const char *category, const char *name,
                           const char *pattern);

/* The line of the function @name at which most samples end, or 0 if none has a line. */
guint32 hw_test_find_hot_line (const HwProfile *profile, const char *name);

gboolean hw_test_has_thread (const HwProfile *profile, const char *name);
