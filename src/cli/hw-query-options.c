#include "config.h"

#include "cli/hw-query-options.h"

#include "cli/hw-command.h"
#include "cli/hw-suppression-options.h"
#include "engine/base/hw-error.h"
#include "engine/model/hw-function-names.h"
#include "engine/model/hw-own-code.h"
#include "engine/query/hw-text.h"
#include "engine/query/hw-wait-reasons.h"

#include <glib/gi18n.h>
#include <math.h>

/* The latest time that fits, in seconds. */
#define MAX_SECONDS 9e9

struct _HwQueryOptions {
  HwQuery *query; /* its transforms hold names as they were typed */
  GStrv processes;
  GStrv threads;
  GPtrArray *corrections; /* ends with a NULL */
  HwSuppressionOptions *suppressions;
};

static const struct {
  const char *option;
  HwTransformKind kind;
} transforms[] = {
  { "--focus", HW_TRANSFORM_FOCUS },
  { "--focus-subtree", HW_TRANSFORM_FOCUS_SUBTREE },
  { "--merge", HW_TRANSFORM_MERGE },
  { "--drop", HW_TRANSFORM_DROP },
  { "--collapse-module", HW_TRANSFORM_COLLAPSE_MODULE },
  { "--fold-recursion", HW_TRANSFORM_FOLD_RECURSION },
  { "--own-code", HW_TRANSFORM_OWN_CODE },
  { "--simplify", HW_TRANSFORM_SIMPLIFY },
  { "--managed", HW_TRANSFORM_KEEP_MANAGED },
  { "--external", HW_TRANSFORM_KEEP_EXTERNAL },
};

static HwTransform *
parse_subtree (const char *text)
{
  g_auto (GStrv) names = g_strsplit (text, ";", -1);
  g_autoptr (HwPath) path = hw_path_new ();

  for (gsize i = 0; names[i] != NULL; i++)
    g_ptr_array_add (path, hw_key_new_function (names[i], NULL));
  return hw_transform_new_subtree (path, FALSE);
}

static gboolean
on_transform (const char *option, const char *value, gpointer data, GError **error)
{
  HwQueryOptions *self = data;
  g_autoptr (HwKey) key = NULL;
  HwTransformKind kind = HW_TRANSFORM_FOCUS;

  for (gsize i = 0; i < G_N_ELEMENTS (transforms); i++) {
    if (g_str_equal (option, transforms[i].option))
      kind = transforms[i].kind;
  }
  if (value != NULL)
    key = kind == HW_TRANSFORM_COLLAPSE_MODULE ? hw_key_new_module (value)
                                               : hw_key_new_function (value, NULL);
  hw_query_add_transform (self->query, kind == HW_TRANSFORM_FOCUS_SUBTREE
                                           ? parse_subtree (value)
                                           : hw_transform_new (kind, key));
  return TRUE;
}

static gboolean
on_correction (const char *option, const char *value, gpointer data, GError **error)
{
  GPtrArray *corrections = ((HwQueryOptions *) data)->corrections;
  gboolean is_from_here = g_str_equal (value, ".") || g_str_equal (value, "..") ||
                          g_str_has_prefix (value, "./") || g_str_has_prefix (value, "../");
  g_autofree char *place = is_from_here ? g_canonicalize_filename (value, NULL) : g_strdup (value);

  g_ptr_array_insert (
      corrections, (int) corrections->len - 1,
      g_strdup_printf ("%c%s",
                       g_str_equal (option, "--own") ? HW_CORRECTION_OWN : HW_CORRECTION_NOT_OWN,
                       place));
  return TRUE;
}

static gboolean
on_time (const char *option, const char *value, gpointer data, GError **error)
{
  HwQuery *query = ((HwQueryOptions *) data)->query;
  double seconds;

  if (!hw_command_parse_number (option, value, &seconds, error))
    return FALSE;

  *(g_str_equal (option, "--from") ? &query->from : &query->to) =
      llround (MIN (seconds, MAX_SECONDS) * 1e9);
  return TRUE;
}

static gboolean
on_group (const char *option, const char *value, gpointer data, GError **error)
{
  for (HwGroup group = 0; group < HW_N_GROUPS; group++) {
    if (g_str_equal (value, hw_group_get_name (group))) {
      ((HwQueryOptions *) data)->query->group = group;
      return TRUE;
    }
  }
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("Cannot group by “%s”. Choose none, process, thread or module."), value);
  return FALSE;
}

static gboolean
on_wait (const char *option, const char *value, gpointer data, GError **error)
{
  return hw_wait_reasons_parse (value, &((HwQueryOptions *) data)->query->reasons, error);
}

static gboolean
on_parsed (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  const HwQuery *query = ((HwQueryOptions *) data)->query;

  if (MAX (query->from, 0) < query->to)
    return TRUE;
  g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                       _ ("The time range is empty: --to must be later than --from."));
  return FALSE;
}

static void
free_options (gpointer data)
{
  HwQueryOptions *self = data;

  hw_query_free (self->query);
  g_strfreev (self->processes);
  g_strfreev (self->threads);
  g_ptr_array_unref (self->corrections);
  g_free (self);
}

/* Values are taken as file names, which GLib does not convert from the locale's character set. */
#define VALUE G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_FILENAME
#define VALUES G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_FILENAME_ARRAY
#define CALL G_OPTION_FLAG_IN_MAIN | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK
#define CALL_BARE G_OPTION_FLAG_IN_MAIN | G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK

static void
add_entries (HwQueryOptions *self, GOptionGroup *group)
{
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "metric", 0, VALUE, &self->query->metric,
      N_("What to count, such as cpu or samples; “info” lists them"), N_("NAME") },
    { "from", 0, CALL, on_time, N_("Leave out what came before this time"), N_("SECONDS") },
    { "to", 0, CALL, on_time, N_("Leave out what came from this time on"), N_("SECONDS") },
    { "process", 0, VALUES, &self->processes,
      N_("Keep only this process; may be repeated"), N_("ID|NAME") },
    { "thread", 0, VALUES, &self->threads,
      N_("Keep only this thread; may be repeated"), N_("ID|NAME") },
    { "type", 0, VALUE, &self->query->type,
      N_("Keep only the .NET or Mono objects of this type"), N_("NAME") },
    { "hide-idle", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_NONE, &self->query->hide_idle,
      N_("Leave out the wall-clock time of threads that only idle") },
    { "wait", 0, CALL, on_wait,
      N_("Keep only this wall-clock time: running, lock, condition, sleep, io, child, processor or other"),
      N_("LIST") },
    { "group", 0, CALL, on_group, N_("Split by process, thread or module (none)"), N_("BY") },
    { "invert", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_NONE, &self->query->invert,
      N_("Start stacks from the innermost function") },
    { "focus", 0, CALL, on_transform, N_("Keep only what runs under this function"), N_("FUNCTION") },
    { "focus-subtree", 0, CALL, on_transform,
      N_("Keep only what runs under this path from the root"), "'A;B;C'" },
    { "merge", 0, CALL, on_transform,
      N_("Hide this function, and charge its caller"), N_("FUNCTION") },
    { "drop", 0, CALL, on_transform, N_("Leave out what runs under this function"), N_("FUNCTION") },
    { "collapse-module", 0, CALL, on_transform,
      N_("Hide this module’s calls to itself"), N_("MODULE") },
    { "fold-recursion", 0, CALL_BARE, on_transform, N_("Show a function once in each stack") },
    { "simplify", 0, CALL_BARE, on_transform,
      N_("Fold start-up code, runs of nameless frames and plumbing") },
    { "own-code", 0, CALL_BARE, on_transform, N_("Hide libraries, runtimes and the kernel") },
    { "own", 0, CALL, on_correction,
      N_("Count this module, namespace or folder as own code; may be repeated"), N_("PLACE") },
    { "not-own", 0, CALL, on_correction, N_("Count it as a library; may be repeated"), N_("PLACE") },
    { "managed", 0, CALL_BARE, on_transform, N_("Keep only samples taken in managed code") },
    { "external", 0, CALL_BARE, on_transform, N_("Keep only samples taken outside managed code") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */

  g_option_group_add_entries (group, entries);
}

HwQueryOptions *
hw_query_options_add (GOptionContext *context)
{
  HwQueryOptions *self = g_new0 (HwQueryOptions, 1);
  GOptionGroup *group = g_option_group_new ("query", "", "", self, free_options);

  self->query = hw_query_new ();
  self->corrections = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->corrections, NULL);
  add_entries (self, group);
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_set_parse_hooks (group, NULL, on_parsed);
  g_option_context_add_group (context, group);
  self->suppressions = hw_suppression_options_add (context);
  return self;
}

HwProfile *
hw_query_options_load (const HwQueryOptions *self, const char *path, GError **error)
{
  g_autoptr (HwProfile) profile = hw_command_load (path, error);
  g_autoptr (HwProfile) corrected = NULL;

  if (profile == NULL)
    return NULL;
  corrected = hw_own_code_correct (profile, (const char *const *) self->corrections->pdata);
  return hw_suppression_options_apply (self->suppressions, corrected, error);
}

static gboolean
check_corrections (const HwQueryOptions *self, const HwProfile *profile, const HwProfile *earlier,
                   GError **error)
{
  for (guint i = 0; self->corrections->pdata[i] != NULL; i++) {
    const char *place = (const char *) self->corrections->pdata[i] + 1;

    if (hw_own_code_has_place (profile, place) ||
        (earlier != NULL && hw_own_code_has_place (earlier, place)))
      continue;
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("No function is in a module, namespace or folder called “%s”. A folder’s name needs a slash, as in “vendor/”."),
        place);
    return FALSE;
  }
  return TRUE;
}

static gboolean
has_type (const HwQuery *query, const HwProfile *profile)
{
  HwString type = hw_query_find_type (query, profile);

  for (guint32 i = 0; type != HW_NONE && i < profile->n_samples; i++) {
    if (hw_sample_has_type (&profile->samples, i, type))
      return TRUE;
  }
  return FALSE;
}

/* In a session of heap snapshots, the view looks for the type itself. */
static gboolean
check_type (const HwQuery *query, const HwProfile *profile, const HwProfile *earlier,
            GError **error)
{
  if (query->type == NULL || g_strcmp0 (profile->info.mode, "heap") == 0 ||
      has_type (query, profile) || (earlier != NULL && has_type (query, earlier)))
    return TRUE;
  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("No object has the type “%s”. List them with “hotwick-cli report --view=types”."),
               query->type);
  return FALSE;
}

static gboolean
is_short_for (const char *text, const char *name)
{
  for (HwNameForm form = HW_NAME_NO_PARAMETERS; form < HW_N_NAME_FORMS; form++) {
    g_autofree char *shortened = hw_text_shorten (name, form);

    if (g_str_equal (text, shortened))
      return TRUE;
  }
  return FALSE;
}

HwKey *
hw_query_options_find_function (const HwProfile *profile, const char *text, GError **error)
{
  g_autoptr (HwKey) exact = hw_key_new_function (text, NULL);
  g_autofree char *found = NULL;
  HwItem item;

  if (hw_key_find (exact, profile, &item))
    return g_steal_pointer (&exact);

  for (guint32 i = 0; i < profile->n_functions; i++) {
    g_autofree char *name = hw_function_dup_plain_name (profile, i);

    if (g_strcmp0 (name, found) == 0 || !is_short_for (text, name))
      continue;
    if (found != NULL) {
      g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                   _ ("“%s” could be “%s” or “%s”. Give the whole name."), text, found, name);
      return NULL;
    }
    found = g_steal_pointer (&name);
  }

  if (found != NULL)
    return hw_key_new_function (found, NULL);
  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("No function is called “%s”. Look for it with “hotwick-cli report --search”."),
               text);
  return NULL;
}

static HwKey *
find_key (const HwKey *typed, const HwProfile *profile, GError **error)
{
  HwItem item;

  if (typed->kind == HW_ITEM_FUNCTION)
    return hw_query_options_find_function (profile, typed->name, error);
  if (hw_key_find (typed, profile, &item))
    return hw_key_copy (typed);

  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("No module is called “%s”. List them with “hotwick-cli report --group=module”."),
               typed->name);
  return NULL;
}

static HwKey *
resolve_key (const HwKey *typed, const HwProfile *profile, const HwProfile *earlier, GError **error)
{
  HwKey *key = earlier != NULL ? find_key (typed, earlier, NULL) : NULL;

  return key != NULL ? key : find_key (typed, profile, error);
}

static HwTransform *
resolve_transform (const HwTransform *typed, const HwProfile *profile, const HwProfile *earlier,
                   GError **error)
{
  g_autoptr (HwPath) path = hw_path_new ();
  g_autoptr (HwKey) key = NULL;

  if (typed->key != NULL) {
    key = resolve_key (typed->key, profile, earlier, error);
    if (key == NULL)
      return NULL;
  }
  if (typed->path == NULL)
    return hw_transform_new (typed->kind, key);

  for (guint i = 0; i < typed->path->len; i++) {
    g_ptr_array_add (path, resolve_key (typed->path->pdata[i], profile, earlier, error));
    if (path->pdata[i] == NULL)
      return NULL;
  }
  return hw_transform_new_subtree (path, FALSE);
}

gboolean
hw_query_options_refuse_modules (const HwQueryOptions *self, GError **error)
{
  if (self->query->group != HW_GROUP_MODULE)
    return TRUE;
  g_set_error_literal (
      error, HW_ERROR, HW_ERROR_USAGE,
      _ ("--group=module is for --view=flat and diff. Elsewhere, try --collapse-module."));
  return FALSE;
}

HwQuery *
hw_query_options_resolve (const HwQueryOptions *self, const HwProfile *profile,
                          const HwProfile *earlier, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_copy (self->query);

  if (!hw_query_check (query, profile, error) ||
      !check_corrections (self, profile, earlier, error) ||
      !check_type (query, profile, earlier, error))
    return NULL;

  for (gsize i = 0; self->processes != NULL && self->processes[i] != NULL; i++) {
    if (!hw_query_choose_process (query, profile, self->processes[i], error))
      return NULL;
  }
  for (gsize i = 0; self->threads != NULL && self->threads[i] != NULL; i++) {
    if (!hw_query_choose_thread (query, profile, self->threads[i], error))
      return NULL;
  }

  g_ptr_array_set_size (query->transforms, 0);
  for (guint i = 0; i < self->query->transforms->len; i++) {
    HwTransform *transform =
        resolve_transform (self->query->transforms->pdata[i], profile, earlier, error);

    if (transform == NULL)
      return NULL;
    hw_query_add_transform (query, transform);
  }
  return g_steal_pointer (&query);
}
