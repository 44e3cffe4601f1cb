/* Reads the form's text as a shell would, and turns it into a recording's options. */

#include "config.h"

#include "engine/base/hw-host.h"
#include "ui/state/hw-setup.h"

#include "engine/base/hw-error.h"
#include "engine/recording/hw-option-table.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>

static char *
dup_text (HwSetup *self, const char *name)
{
  char *text;

  g_object_get (self, name, &text, NULL);
  return text;
}

/* g_shell_parse_argv() would leave ~ alone, drop all that follows a #, and pass “> log” to the
 * program without a word. Returns text that is safe to give it. */
static char *
prepare_words (const char *text, GError **error)
{
  g_autoptr (GString) safe = g_string_new (NULL);
  char quote = '\0';

  for (const char *c = text; *c != '\0'; c++) {
    gboolean at_start = c == text || strchr (" \t=", c[-1]) != NULL;

    if (*c == '\\' && quote != '\'' && c[1] != '\0') {
      g_string_append_c (safe, *c++);
    } else if (quote != '\0') {
      quote = (char) (*c == quote ? '\0' : quote);
    } else if (*c == '\'' || *c == '"') {
      quote = *c;
    } else if (*c == '#' || *c == '\\') {
      g_string_append_c (safe, '\\');
    } else if (*c == '~' && at_start && strchr ("/ \t", c[1]) != NULL) {
      g_autofree char *home = g_shell_quote (g_get_home_dir ());

      g_string_append (safe, home);
      continue;
    } else if (strchr ("|&;<>$`", *c) != NULL) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_USAGE,
          _ ("Only a shell understands “%c”. Put it in single quotes to pass it as it is, or record “sh” with the arguments -c 'COMMAND'."),
          *c);
      return NULL;
    }
    g_string_append_c (safe, *c);
  }

  if (quote != '\0') {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("A quotation mark (%c) is never closed. Close it, or put \\ before it."),
                 quote);
    return NULL;
  }
  return g_strdup (safe->str);
}

static GStrv
split_words (HwSetup *self, const char *name, GError **error)
{
  g_autofree char *text = dup_text (self, name);
  g_autofree char *safe = prepare_words (text, error);
  GStrv words = NULL;

  if (safe == NULL)
    return NULL;
  if (safe[strspn (safe, " \t\n")] == '\0')
    return g_new0 (char *, 1);
  g_shell_parse_argv (safe, NULL, &words, error);
  return words;
}

static gboolean
read_folder (HwSetup *self, HwOptions *options, GError **error)
{
  g_autofree char *text = g_strstrip (dup_text (self, "folder"));
  g_autofree char *path = hw_user_path_expand (text);

  if (*text == '\0')
    return TRUE;
  if (!hw_host_test (path, G_FILE_TEST_IS_DIR)) {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("There is no folder “%s”. Choose another, or leave the field empty."), text);
    return FALSE;
  }
  options->folder = g_canonicalize_filename (path, NULL);
  return TRUE;
}

static gboolean
read_program (HwSetup *self, HwOptions *options, GError **error)
{
  g_autofree char *text = g_strstrip (dup_text (self, "program"));
  g_autofree char *path = hw_user_path_expand (text);
  gboolean in_folder = options->folder != NULL && path[0] != '/' && strchr (path, '/') != NULL;

  if (*text == '\0') {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("Choose a program to record, or type its name."));
    return FALSE;
  }
  options->target.command = g_new0 (char *, 2);
  options->target.command[0] = g_build_filename (in_folder ? options->folder : "", path, NULL);
  return TRUE;
}

static gboolean
read_arguments (HwSetup *self, HwOptions *options, GError **error)
{
  g_auto (GStrv) words = split_words (self, "arguments", error);
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  if (words == NULL)
    return FALSE;
  g_strv_builder_addv (command, (const char **) options->target.command);
  g_strv_builder_addv (command, (const char **) words);
  g_strfreev (options->target.command);
  options->target.command = g_strv_builder_end (command);
  return TRUE;
}

static gboolean
read_environment (HwSetup *self, HwOptions *options, GError **error)
{
  options->environment = split_words (self, "environment", error);
  if (options->environment == NULL)
    return FALSE;

  for (char **word = options->environment; *word != NULL; word++) {
    if (**word == '=' || strchr (*word, '=') == NULL) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_USAGE,
          _ ("“%s” sets no variable. Write NAME=VALUE, with quotes around a value that has spaces."),
          *word);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
read_input (HwSetup *self, HwOptions *options, GError **error)
{
  g_autofree char *text = g_strstrip (dup_text (self, "input"));
  g_autofree char *path = hw_user_path_expand (text);

  if (*text == '\0')
    return TRUE;
  options->input = g_canonicalize_filename (path, options->folder);
  if (hw_host_test (options->input, G_FILE_TEST_EXISTS) &&
      !hw_host_test (options->input, G_FILE_TEST_IS_DIR))
    return TRUE;
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("There is no file “%s”. Choose another, or leave the field empty."), text);
  return FALSE;
}

static gboolean
read_process (HwSetup *self, HwOptions *options, GError **error)
{
  if (hw_setup_get_target (self) != HW_TARGET_PROCESS)
    return TRUE;

  options->target.pid = hw_setup_get_process (self)->pid;
  options->target.birth = hw_setup_get_process (self)->birth;
  if (options->target.pid == 0)
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Choose a process from the list."));
  return options->target.pid != 0;
}

static gboolean
read_mode (HwSetup *self, HwOptions *options, GError **error)
{
  options->target.kind = hw_setup_get_target (self);
  options->modes = hw_setup_get_mode (self)->flags;
  return hw_setup_check_choices (self, error);
}

/* read_mode() has checked the events. */
static void
read_option (HwSetup *self, const HwOption *option, HwOptions *options)
{
  gpointer field = &hw_option_field (option, char, options);
  g_autofree char *text = NULL;
  gboolean is_on;
  guint seconds;

  switch (option->type) {
  case HW_OPTION_SECONDS:
    g_object_get (self, option->name, &seconds, NULL);
    *(gint64 *) field = (gint64) seconds * G_USEC_PER_SEC * 1000;
    break;
  case HW_OPTION_TEXT:
    text = g_strstrip (dup_text (self, option->name));
    *(char **) field = *text != '\0' ? g_strdup (text) : NULL;
    break;
  case HW_OPTION_SAMPLER:
    g_object_get (self, option->name, &is_on, NULL);
    *(HwSampler *) field = is_on ? HW_SAMPLER_RUNTIME : HW_SAMPLER_AUTO;
    break;
  case HW_OPTION_EVENTS:
    text = dup_text (self, option->name);
    hw_events_parse (text, field, NULL);
    break;
  default:
    g_object_get (self, option->name, field, NULL);
  }
}

HwOptions *
hw_setup_to_options (HwSetup *self, const char **field, GError **error)
{
  static const struct {
    const char *field;
    gboolean (*read) (HwSetup *self, HwOptions *options, GError **error);
  } readers[] = {
    { "folder", read_folder },       { "program", read_program },
    { "arguments", read_arguments }, { "environment", read_environment },
    { "input", read_input },         { "process", read_process },
    { "mode", read_mode },
  };
  g_autoptr (HwOptions) options = hw_options_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++) {
    if (hw_setup_uses (self, readers[i].field) && !readers[i].read (self, options, error)) {
      *field = readers[i].field;
      return NULL;
    }
  }
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->row.place != 0 && hw_setup_uses (self, option->name))
      read_option (self, option, options);
  }
  return g_steal_pointer (&options);
}
