#include "config.h"

#include "engine/query/hw-suppressions.h"

#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

#define LOADER "ld-linux"
#define UNSEEN (HW_NONE - 1)

/* What these libraries allocate once, and keep on purpose. Each holds only within its own library,
 * and never for a block that the program's own code asks for from a callback. */
static const HwSuppression built_in[] = {
  { LOADER, "*" },
  { "libc.so", "_IO_file_doallocate" },
  { "libc.so", "_IO_wfile_doallocate" },
  { "libc.so", "setlocale" },
  { "libc.so", "textdomain" },
  { "libc.so", "gettext" },
  { "libc.so", "tzset" },
  { "libc.so", "tz_convert" },
  { "libc.so", "localtime" },
  { "libc.so", "cxa_atexit" },
  { "libc.so", "__new_exitfn" },
  { "libc.so", "__nss_" },
  { "libc.so", "^getpwuid" },
  { "libc.so", "^getpwnam" },
  { "libc.so", "^getgrgid" },
  { "libc.so", "^getgrnam" },
  { "libc.so", "__gconv_load_conf" },
  { "libc.so", "__gconv_read_conf" },
  { "libstdc++.so", NULL },
  { "libstdc++.so", "ios_base::sync_with_stdio" },
  { "libglib-2.0.so", NULL },
  { "libglib-2.0.so", "^g_quark_from_" },
  { "libglib-2.0.so", "^g_intern_" },
  { "libglib-2.0.so", "^g_main_context_default" },
  { "libglib-2.0.so", "^g_thread_self" },
  { "libglib-2.0.so", "^g_private_" },
  { "libglib-2.0.so", "^g_set_prgname" },
  { "libglib-2.0.so", "^g_set_application_name" },
  { "libglib-2.0.so", "^g_get_charset" },
  { "libglib-2.0.so", "^g_get_filename_charsets" },
  { "libglib-2.0.so", "^g_get_language_names" },
  { "libglib-2.0.so", "^g_get_home_dir" },
  { "libglib-2.0.so", "^g_get_tmp_dir" },
  { "libglib-2.0.so", "^g_get_user_" },
  { "libglib-2.0.so", "^g_get_system_" },
  { "libgobject-2.0.so", NULL },
  { "libgobject-2.0.so", "^g_type_register_" },
  { "libgobject-2.0.so", "^g_type_add_interface_" },
  { "libgobject-2.0.so", "^g_type_class_ref" },
  { "libgobject-2.0.so", "^g_type_class_get" },
  { "libgobject-2.0.so", "^g_type_default_interface_" },
  { "libgobject-2.0.so", "^g_signal_new" },
  { "libgobject-2.0.so", "^g_object_class_install_" },
};

typedef struct {
  const HwProfile *profile;
  const char *const *patterns;
  guint32 n_patterns;
  guint32 *by_string;   /* the first pattern that each has, HW_NONE, or UNSEEN */
  guint32 *by_function; /* the same for those that are built in */
} Matcher;

gboolean
hw_suppression_matches (const char *pattern, const char *text)
{
  gboolean is_anchored = *pattern == '^';
  const char *end = text + strlen (text);

  if (*text == '\0')
    return FALSE;

  for (pattern += is_anchored;; pattern++, is_anchored = FALSE) {
    gsize length = strcspn (pattern, "*$");
    gsize n_left = end - text;
    const char *found;

    if (length > n_left)
      return FALSE;
    if (pattern[length] == '$')
      return (!is_anchored || length == n_left) && memcmp (end - length, pattern, length) == 0;

    found = memmem (text, is_anchored ? length : n_left, pattern, length);
    pattern += length;
    if (found == NULL || *pattern == '\0')
      return found != NULL;
    text = found + length;
  }
}

static guint32
count_patterns (const HwProfile *profile)
{
  GStrv patterns = profile->info.suppressions;

  return patterns != NULL ? MIN (g_strv_length (patterns), HW_MAX_SUPPRESSIONS) : 0;
}

guint32
hw_suppressions_count (const HwProfile *profile)
{
  return count_patterns (profile) + G_N_ELEMENTS (built_in);
}

HwSuppression
hw_suppressions_get (const HwProfile *profile, guint32 number)
{
  guint32 n_patterns = count_patterns (profile);

  return number < n_patterns ? (HwSuppression){ NULL, profile->info.suppressions[number] }
                             : built_in[number - n_patterns];
}

char *
hw_suppression_dup_label (HwSuppression self)
{
  if (self.library == NULL)
    return g_strconcat ("leak:", self.pattern, NULL);
  if (self.pattern == NULL)
    return g_strdup_printf (_ ("Built in: %s, as it is loaded"), self.library);
  if (g_str_equal (self.library, LOADER))
    return g_strdup (_ ("Built in: the loader, and system libraries as they are loaded"));
  /* Translators: a library, and a function in it. */
  return g_strdup_printf (_ ("Built in: %s, %s"), self.library,
                          self.pattern + (*self.pattern == '^'));
}

static guint32
match_string (const Matcher *self, HwString string)
{
  guint32 *found = &self->by_string[string];

  for (guint32 i = 0; *found == UNSEEN && i < self->n_patterns; i++) {
    if (hw_suppression_matches (self->patterns[i], self->profile->strings[string]))
      *found = i;
  }
  return *found = *found != UNSEEN ? *found : HW_NONE;
}

static guint32
match_patterns (const Matcher *self, const HwFrame *frame)
{
  const HwProfile *profile = self->profile;
  guint32 found = frame->module != HW_NONE
                      ? match_string (self, profile->modules[frame->module].path)
                      : HW_NONE;

  for (guint32 row = frame->location; row != HW_NONE; row = profile->locations[row].caller) {
    const HwLocation *location = &profile->locations[row];

    found = MIN (found, match_string (self, profile->functions[location->function].name));
    found = MIN (found, match_string (self, profile->functions[location->function].signature));
    if (location->file != HW_NONE)
      found = MIN (found, match_string (self, profile->files[location->file].path));
  }
  return found;
}

/* With no @function, it is the library's row for being loaded. */
static guint32
find_built_in (const char *library, const char *function)
{
  for (guint32 i = 0; i < G_N_ELEMENTS (built_in); i++) {
    const char *pattern = built_in[i].pattern;

    if (g_str_has_prefix (library, built_in[i].library) &&
        (pattern != NULL && function != NULL ? hw_suppression_matches (pattern, function)
                                             : pattern == function))
      return i;
  }
  return HW_NONE;
}

/* @outer is what the frames above have matched. */
static guint32
match_built_in (const Matcher *self, const HwFrame *frame, guint32 outer)
{
  const HwProfile *profile = self->profile;
  const HwModule *module = frame->module != HW_NONE ? &profile->modules[frame->module] : NULL;
  const char *library = module != NULL ? profile->strings[module->name] : NULL;

  if (module == NULL || module->kind != HW_CODE_LIBRARY)
    return HW_NONE;
  if (outer != HW_NONE) {
    guint32 loaded = outer == 0 ? find_built_in (library, NULL) : HW_NONE;

    return loaded != HW_NONE ? loaded : outer;
  }

  for (guint32 row = frame->location; row != HW_NONE && outer == HW_NONE;
       row = profile->locations[row].caller) {
    guint32 function = profile->locations[row].function;

    if (self->by_function[function] == UNSEEN)
      self->by_function[function] =
          find_built_in (library, hw_profile_get_function_name (profile, function));
    outer = self->by_function[function];
  }
  return outer;
}

static guint32 *
new_unseen (gsize length)
{
  guint32 *rows = hw_rows_new (length);

  for (gsize i = 0; i < length; i++)
    rows[i] = UNSEEN;
  return rows;
}

static guint32 *
match_stacks (const HwProfile *profile, const gint64 *weights, gboolean use_built_in)
{
  guint32 n_patterns = count_patterns (profile);
  g_autofree guint32 *by_string = new_unseen (n_patterns > 0 ? profile->n_strings : 0);
  g_autofree guint32 *by_function = new_unseen (profile->n_functions);
  g_autofree guint32 *by_frame = new_unseen (n_patterns > 0 ? profile->n_frames : 0);
  g_autofree guint32 *libraries = hw_rows_new (profile->n_stacks);
  g_autofree guint8 *needed = g_malloc0 ((gsize) profile->n_stacks + 1);
  Matcher self = { profile, (const char *const *) profile->info.suppressions, n_patterns, by_string,
                   by_function };
  guint32 *found = hw_rows_new (profile->n_stacks);

  for (guint32 i = 0; i < profile->n_samples; i++)
    needed[profile->samples.stack[i]] |= weights[i] != 0;
  for (guint32 i = profile->n_stacks; i-- > 0;) {
    if (profile->stacks[i].parent != HW_NONE)
      needed[profile->stacks[i].parent] |= needed[i];
  }

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    guint32 parent = profile->stacks[i].parent, frame = profile->stacks[i].frame;

    if (needed[i] && n_patterns > 0) {
      if (by_frame[frame] == UNSEEN)
        by_frame[frame] = match_patterns (&self, &profile->frames[frame]);
      found[i] = MIN (by_frame[frame], parent != HW_NONE ? found[parent] : HW_NONE);
    }
    if (needed[i] && use_built_in)
      libraries[i] = match_built_in (&self, &profile->frames[frame],
                                     parent != HW_NONE ? libraries[parent] : HW_NONE);
  }
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    if (found[i] == HW_NONE && libraries[i] != HW_NONE)
      found[i] = n_patterns + libraries[i];
  }
  return found;
}

guint32 *
hw_suppressions_match (const HwProfile *profile, guint32 metric)
{
  return match_stacks (profile, profile->samples.weights[metric], TRUE);
}

static void
add_patterns (HwInfo *info, const char *const *patterns)
{
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();
  g_auto (GStrv) own = info->suppressions;

  if (patterns != NULL)
    g_strv_builder_addv (all, (const char **) patterns);
  if (own != NULL)
    g_strv_builder_addv (all, (const char **) own);
  info->suppressions = g_strv_builder_end (all);
}

/* An exported session has been through this before, so its two metrics are joined first. */
HwProfile *
hw_suppressions_apply (HwProfile *profile, const char *const *patterns, gboolean use_built_in)
{
  guint32 leaked = hw_profile_find_role (profile, HW_ROLE_LEAKED_BYTES);
  guint32 suppressed = hw_profile_find_role (profile, HW_ROLE_SUPPRESSED_BYTES);
  g_autofree guint32 *found = NULL;
  gint64 *kept, *moved;
  HwProfile *self;

  if (leaked == HW_NONE || (suppressed == HW_NONE && profile->n_metrics == HW_MAX_METRICS))
    return hw_profile_ref (profile);

  kept = g_new (gint64, (gsize) profile->n_samples + 1);
  moved = g_new0 (gint64, (gsize) profile->n_samples + 1);
  for (guint32 i = 0; i < profile->n_samples; i++)
    kept[i] = profile->samples.weights[leaked][i] +
              (suppressed != HW_NONE ? profile->samples.weights[suppressed][i] : 0);
  self = hw_profile_new_split (profile, leaked, kept, "suppressed", moved);
  add_patterns (&self->info, patterns);

  found = match_stacks (self, kept, use_built_in);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (found[profile->samples.stack[i]] != HW_NONE) {
      moved[i] = kept[i];
      kept[i] = 0;
    }
  }
  return self;
}
