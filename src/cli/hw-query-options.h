/* The options that choose samples and transform stacks, which report, export and diff share. Main
 * thread. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct _HwQueryOptions HwQueryOptions;

/* Adds the options to @context, which owns the result. */
HwQueryOptions *hw_query_options_add (GOptionContext *context);

/* As hw_command_load(), with the corrections of --own and --not-own, and the suppressions. */
HwProfile *hw_query_options_load (const HwQueryOptions *self, const char *path, GError **error);

/* Returns a new query for @profile. It fails if an option names what is neither there nor in
 * @earlier, which may be NULL. */
HwQuery *hw_query_options_resolve (const HwQueryOptions *self, const HwProfile *profile,
                                   const HwProfile *earlier, GError **error);

/* Returns a new key for the function called @text. If there is none, it may be the one function
 * whose name is @text once its parameters, templates or namespaces are left out. */
HwKey *hw_query_options_find_function (const HwProfile *profile, const char *text, GError **error);

/* For output that cannot be grouped by module. Fails with HW_ERROR_USAGE if that was asked for. */
gboolean hw_query_options_refuse_modules (const HwQueryOptions *self, GError **error);
