#include "engine/query/hw-process-names.h"

#define MAX_WORD_CHARS 48

/* From the least telling. */
typedef enum {
  WORD_USELESS,
  WORD_OPERAND,
  WORD_OUTPUT,
  WORD_SOURCE,
  WORD_CRATE, /* whose source is always lib.rs or main.rs */
} Worth;

static const char *const source_suffixes[] = {
  ".c",   ".cc", ".cpp", ".cxx", ".c++",  ".C",   ".cu",  ".m",    ".mm",     ".s",   ".S",
  ".rs",  ".go", ".zig", ".f90", ".vala", ".cs",  ".dll", ".java", ".csproj", ".jar", ".js",
  ".mjs", ".ts", ".py",  ".rb",  ".pl",   ".lua", ".php", ".sh",   ".tex",    NULL,
};

/* A compiler's options whose value is the next word, and is not what it compiles. */
static const char *const side_options[] = {
  "-include", "-imultiarch", "-isystem", "-dumpbase", "-dumpbase-ext",
  "-dumpdir", "-plugin",     "-MF",      "-MT",       "-MQ",
  "-D",       "-I",          "-j",       NULL,
};

GStrv
hw_process_dup_command (const HwProfile *profile, guint32 process)
{
  const HwProcessInfo *row = &profile->processes[process];
  const char *words = profile->strings[row->command];

  if (words[0] == HW_WORD_MARK && words[1] != '\0')
    return g_strsplit (words + 1, (char[]){ HW_WORD_MARK, '\0' }, -1);
  return g_strdupv ((char *[]){ (char *) profile->strings[row->name], NULL });
}

char *
hw_command_join (char *const *command)
{
  GString *line = g_string_new (NULL);

  for (gsize i = 0; command[i] != NULL; i++) {
    gboolean is_plain =
        command[i][0] != '\0' && strpbrk (command[i], " \t\n'\"\\$`*?[]{}()<>|&;#~!") == NULL;
    g_autofree char *word = is_plain ? g_strdup (command[i]) : g_shell_quote (command[i]);

    g_string_append_printf (line, "%s%s", i > 0 ? " " : "", word);
  }
  return g_string_free (line, FALSE);
}

static const char *
skip_folder (const char *word)
{
  const char *slash = strrchr (word, '/');

  return slash != NULL && slash[1] != '\0' ? slash + 1 : word;
}

/* GCC hands its assembler a file with a name such as ccAb12Cd.s. */
static gboolean
is_source (const char *word)
{
  const char *suffix = strrchr (word, '.');

  return suffix != NULL && g_strv_contains (source_suffixes, suffix) &&
         !g_pattern_match_simple ("cc??????.s", skip_folder (word));
}

/* As make and env take. It may well be a secret. */
static gboolean
is_assignment (const char *word)
{
  return word[strcspn (word, "= /")] == '=';
}

static Worth
judge (const char *before, const char *word)
{
  if (word[0] == '-' || word[0] == '\0' || is_assignment (word) ||
      g_strv_contains (side_options, before))
    return WORD_USELESS;
  if (g_str_equal (before, "--crate-name"))
    return WORD_CRATE;
  if (g_str_equal (before, "-o"))
    return WORD_OUTPUT;
  return is_source (word) ? WORD_SOURCE : WORD_OPERAND;
}

static void
append_word (GString *label, const char *word)
{
  /* A shell's script or a process's title is no path, even if it holds one. */
  const char *shown = strchr (word, ' ') == NULL || is_source (word) ? skip_folder (word) : word;

  if (g_utf8_strlen (shown, -1) <= MAX_WORD_CHARS)
    g_string_append (label, shown);
  else
    g_string_append (g_string_append_len (label, shown,
                                          g_utf8_offset_to_pointer (shown, MAX_WORD_CHARS) - shown),
                     "…");
}

char *
hw_process_dup_label (const HwProfile *profile, guint32 process)
{
  g_auto (GStrv) command = hw_process_dup_command (profile, process);
  GString *label = g_string_new (NULL);
  Worth most = WORD_USELESS;
  const char *best = NULL;

  for (gsize i = 1; command[i] != NULL; i++) {
    Worth worth = judge (command[i - 1], command[i]);

    if (worth > most) {
      most = worth;
      best = command[i];
    }
  }

  /* A name such as kworker/0:1 has no folder. */
  if (profile->strings[profile->processes[process].command][0] == HW_WORD_MARK)
    append_word (label, command[0]);
  if (label->len == 0)
    g_string_append (label, profile->strings[profile->processes[process].name]);
  if (best != NULL)
    append_word (g_string_append_c (label, ' '), best);
  return g_string_free (label, FALSE);
}
