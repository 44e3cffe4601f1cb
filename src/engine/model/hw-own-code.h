/* Whose code a function is, where its module does not say: a program also holds what was compiled
 * into it from a toolchain or a package. And the user's corrections. Any thread. */
#pragma once

#include "engine/model/hw-builder.h"

/* Whether the native function @name is a toolchain's or a package's. @path is the file that
 * declares it, or NULL. */
gboolean hw_function_is_borrowed (const char *name, const char *path);

/* Makes library code of the borrowed functions, for a profile whose maker did not. */
void hw_own_code_classify (HwBuilder *builder);

/* A correction is one of these characters and then a place: a module's name, a namespace such as
 * "boost" or "boost::", or a folder such as "/src/vendor" or "vendor/". */
#define HW_CORRECTION_OWN '+'
#define HW_CORRECTION_NOT_OWN '-'

/* Returns a new reference to @profile as it was made, with the kinds that @corrections give it. Of
 * those that cover a function, a namespace outranks a folder, a folder a module, and a longer place
 * a shorter. @corrections may be NULL. */
HwProfile *hw_own_code_correct (HwProfile *profile, const char *const *corrections);

/* Whether @place covers any function. */
gboolean hw_own_code_has_place (const HwProfile *profile, const char *place);

/* Returns a new namespace, with its separator: the outermost @depth scopes of the function @name.
 * It is NULL if there are fewer. */
char *hw_function_dup_namespace (const char *name, guint depth);
