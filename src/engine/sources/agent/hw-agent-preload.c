#include "config.h"

#include "engine/sources/agent/hw-agent-preload.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "engine/runtimes/hw-runtimes.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/auxv.h>
#include <unistd.h>

#define AGENT_NAME HW_AGENT_STEM ".so"
#define ALLOC_AGENT_NAME HW_AGENT_STEM "-alloc.so"

static gboolean
has_platform (const char *folder, const char *platform, const char *name)
{
  g_autofree char *path = g_build_filename (folder, platform, name, NULL);
  g_autofree char *reached = hw_host_locate (path);

  return platform != NULL && access (reached, R_OK) == 0;
}

/* Each process's loader must find the agent for its own word size, or it complains. */
static void
name_for_loaders (HwCommandLine *command, const char *folder, const char *name)
{
  gboolean has_both = has_platform (folder, HW_32_BIT_PLATFORM, name) &&
                      has_platform (folder, (const char *) getauxval (AT_PLATFORM), name);
  g_autofree char *path = g_build_filename (folder, has_both ? "$PLATFORM" : "", name, NULL);
  g_autofree char *narrow = g_build_filename (folder, HW_32_BIT_PLATFORM, NULL);

  if (strchr (folder, ' ') == NULL) {
    hw_command_line_prepend (command, "LD_PRELOAD", path, ":");
    return;
  }

  /* A space parts the entries of LD_PRELOAD, but not those of LD_LIBRARY_PATH. A search passes over
   * a library of the wrong word size in silence. */
  if (has_platform (folder, HW_32_BIT_PLATFORM, name))
    hw_command_line_prepend (command, "LD_LIBRARY_PATH", narrow, ":");
  hw_command_line_prepend (command, "LD_LIBRARY_PATH", folder, ":");
  hw_command_line_prepend (command, "LD_PRELOAD", name, ":");
}

/* The seccomp filters that we run under let an agent work, or we would not have got this far. */
static void
count_filters (HwCommandLine *command)
{
  g_autofree char *status = NULL;
  g_autofree char *count = NULL;
  const char *line = g_file_get_contents ("/proc/self/status", &status, NULL, NULL)
                         ? strstr (status, HW_FILTERS_KEY)
                         : NULL;

  if (line != NULL)
    count = g_strndup (line + strlen (HW_FILTERS_KEY),
                       strspn (line + strlen (HW_FILTERS_KEY), "0123456789"));
  if (count != NULL && !g_str_equal (count, "0"))
    hw_command_line_set (command, HW_FILTERS_VARIABLE, count);
}

gboolean
hw_agent_preload (HwCommandLine *command, const char *socket_name, const HwSettings *settings,
                  GError **error)
{
  const char *name = (settings->modes & HW_MODE_ALLOC) != 0 ? ALLOC_AGENT_NAME : AGENT_NAME;
  g_autofree char *built = g_strconcat ("src/agent/", name, NULL);
  g_autofree char *reached = hw_paths_find (HW_PATH_PRIVATE, name, built);
  g_autofree char *path = hw_host_export (reached);
  g_autofree char *folder = g_path_get_dirname (path);

  if (access (reached, R_OK) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot read Hotwick’s agent, “%s”: %s. Reinstall Hotwick."), path,
                 g_strerror (errno));
    return FALSE;
  }
  if (strpbrk (path, ":;") != NULL) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot load Hotwick’s agent from “%s”, since the path holds a colon or a semicolon. Install Hotwick elsewhere."),
        path);
    return FALSE;
  }

  hw_command_line_set (command, HW_SOCKET_VARIABLE, socket_name);
  count_filters (command);
  name_for_loaders (command, folder, name);
  hw_runtimes_offer_agent (command, path, settings);
  hw_command_line_prepend (command, "ASAN_OPTIONS", HW_ASAN_OPTION, ":");
  return TRUE;
}
