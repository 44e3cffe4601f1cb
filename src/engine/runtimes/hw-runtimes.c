#include "engine/runtimes/hw-runtimes.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-procfs.h"
#include "engine/runtimes/hw-hosted-program.h"

#include <elf.h>
#include <fnmatch.h>

extern const HwRuntime hw_dotnet_runtime, hw_mono_runtime;
extern const HwRuntime hw_python_runtime, hw_node_runtime, hw_java_runtime;

static const HwRuntime *const runtimes[] = {
  &hw_dotnet_runtime, &hw_mono_runtime, &hw_python_runtime, &hw_node_runtime, &hw_java_runtime,
};

const HwRuntime *
hw_runtimes_find_by_id (guint32 id)
{
  for (gsize i = 0; id != HW_RUNTIME_NATIVE && i < G_N_ELEMENTS (runtimes); i++) {
    if (runtimes[i]->id == id)
      return runtimes[i];
  }
  return NULL;
}

const HwRuntime *
hw_runtimes_find_by_file (const char *path)
{
  const char *slash = path != NULL ? strrchr (path, '/') : NULL;
  g_autofree char *name = slash != NULL ? g_strdup (slash + 1) : NULL;

  if (name == NULL)
    return NULL;

  hw_procfs_strip_deleted (name);
  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    for (const char *const *pattern = runtimes[i]->files; *pattern != NULL; pattern++) {
      if (fnmatch (*pattern, name, 0) == 0)
        return runtimes[i];
    }
  }
  return NULL;
}

const char *
hw_runtimes_get_code_file (const char *mapping)
{
  return strstr (mapping, " r-xp ") != NULL ? strchr (mapping, '/') : NULL;
}

const HwRuntime *
hw_runtimes_find_in_maps (const char *maps)
{
  g_autofree char *lines = g_strdup (maps);
  const HwRuntime *found = NULL;

  for (char *rest = lines; rest != NULL && found == NULL;)
    found = hw_runtimes_find_by_file (hw_runtimes_get_code_file (strsep (&rest, "\n")));
  return found;
}

static gboolean
has_suffix (const HwRuntime *runtime, const char *file)
{
  for (const char *const *suffix = runtime->suffixes; suffix != NULL && *suffix != NULL; suffix++) {
    if (g_str_has_suffix (file, *suffix))
      return hw_host_test (file, G_FILE_TEST_IS_REGULAR);
  }
  return FALSE;
}

gboolean
hw_runtimes_is_program (const char *file)
{
  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    if (has_suffix (runtimes[i], file) ||
        (runtimes[i]->is_program != NULL && runtimes[i]->is_program (file)))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_runtimes_can_attach (guint32 pid)
{
  g_autofree char *maps = hw_procfs_read (pid, "maps", NULL);
  const HwRuntime *mapped = hw_runtimes_find_in_maps (maps);

  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    if (runtimes[i]->is_listening != NULL &&
        (runtimes[i] == mapped || runtimes[i]->is_listening (pid)))
      return TRUE;
  }
  return FALSE;
}

void
hw_runtimes_offer_agent (HwCommandLine *command, const char *agent, const HwSettings *settings)
{
  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    if (runtimes[i]->offer_agent != NULL)
      runtimes[i]->offer_agent (command, agent, settings);
  }
}

gboolean
hw_runtimes_start (HwCommandLine *command, const char *file, GError **error)
{
  gboolean runs_itself = command->program != NULL && (hw_hosted_program_starts_with (file, "#!") ||
                                                      hw_hosted_program_starts_with (file, ELFMAG));
  GError *failure = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    if (runtimes[i]->suffixes != NULL && (runs_itself || !has_suffix (runtimes[i], file)))
      continue;
    if (runtimes[i]->start != NULL && runtimes[i]->start (command, file, &failure))
      break;
  }
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
