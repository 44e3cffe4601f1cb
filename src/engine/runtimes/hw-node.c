/* Node.js's row in the table of runtimes. */

#include "config.h"

#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-hosted-program.h"
#include "engine/runtimes/hw-runtime.h"

#include <glib/gi18n.h>

static gboolean
start (HwCommandLine *command, const char *file, GError **error)
{
  char *node = hw_hosted_program_find_host (command, "node");

  node = node != NULL ? node : hw_hosted_program_find_host (command, "nodejs");
  if (node != NULL)
    hw_hosted_program_set_host (command, node, NULL, file);
  else
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs Node.js, which was not found. Install Node.js, or put “node” on PATH."),
        command->arguments[0]);
  return TRUE;
}

const HwRuntime hw_node_runtime = {
  .title = "Node.js",
  .files = (const char *const[]){ "node", "nodejs", "node-[0-9]*", "libnode.so*", NULL },
  .suffixes = (const char *const[]){ ".js", ".mjs", ".cjs", NULL },
  .start = start,
  .naming_variable = "NODE_OPTIONS",
  .naming_flags = "--perf-basic-prof --interpreted-frames-native-stack",
};
