#include "config.h"

#include "engine/formats/hw-limits.h"

#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

gboolean
hw_limits_refuse (HwLimit limit, GError **error)
{
  switch (limit) {
  case HW_LIMIT_STACK_DEPTH:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has a stack that is deeper than the limit of %u frames. Record with a smaller depth."),
        HW_MAX_STACK_DEPTH);
    break;
  case HW_LIMIT_NAME_LENGTH:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has a name that is longer than the limit of %u MiB. Check that it is not damaged."),
        HW_MAX_NAME_LENGTH >> 20);
    break;
  case HW_LIMIT_NAME_EXCESS:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It uses very long names so often that they come to more than the limit of %u GiB. Check that it is not damaged."),
        HW_MAX_NAME_EXCESS >> 30);
    break;
  case HW_LIMIT_IMPORTED_THREADS:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has more threads than the limit of %u million. Check that it is not damaged."),
        HW_MAX_IMPORTED_THREADS / 1000000);
    break;
  case HW_LIMIT_IMPORTED_NAMES:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has more different names or functions than the limit of %u million. Record a shorter run."),
        HW_MAX_IMPORTED_NAMES / 1000000);
    break;
  case HW_LIMIT_IMPORTED_PLACES:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has more different addresses or source lines than the limit of %u million. Record a shorter run."),
        HW_MAX_IMPORTED_PLACES / 1000000);
    break;
  case HW_LIMIT_IMPORTED_STACKS:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("Its call tree is larger than the limit of %u million nodes. Record a shorter run."),
        HW_MAX_IMPORTED_STACKS / 1000000);
    break;
  case HW_LIMIT_IMPORTED_RECORDS:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has more samples, events or other records than the limit of %u million. Record a shorter run."),
        HW_MAX_IMPORTED_RECORDS / 1000000);
    break;
  case HW_LIMIT_IMPORTED_LINES:
    g_set_error (
        error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has more samples or lines than the limit of %u million. Record a shorter run."),
        HW_MAX_IMPORTED_LINES / 1000000);
    break;
  case HW_LIMIT_IMPORTED_VALUES:
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
                 _ ("It holds more values than the limit of %u million. Record a shorter run."),
                 HW_MAX_IMPORTED_VALUES / 1000000);
    break;
  case HW_LIMIT_EXPORTED_NODES:
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The call tree is larger than the limit of %u million nodes for this format. Export it as folded stacks or as a session."),
        HW_MAX_EXPORTED_NODES / 1000000);
    break;
  case HW_LIMIT_EXPORTED_FRAMES:
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The export would be larger than the limit of %u million frames. Fold recursion, or choose a shorter time range."),
        HW_MAX_EXPORTED_FRAMES / 1000000);
    break;
  }
  return FALSE;
}

/* Counts what lies past HW_LONG_NAME in a name, for each row that has it. */
static guint64
sum_excess (const HwProfile *profile, const guint32 *excess)
{
  guint64 sum = 0;

  for (const HwModule *row = profile->modules; row < profile->modules + profile->n_modules; row++)
    sum += excess[row->name] + excess[row->path];
  for (guint32 i = 0; i < profile->n_functions; i++) {
    const HwFunction *row = &profile->functions[i];

    sum += excess[row->name] + excess[row->signature] + excess[row->plain_name] +
           excess[row->parameters] + excess[row->lambda] + excess[row->instance];
    sum += row->module != HW_NONE ? excess[profile->modules[row->module].name] : 0;
    sum += row->file != HW_NONE ? excess[profile->files[row->file].path] : 0;
  }
  for (guint32 i = 0; i < profile->n_processes; i++)
    sum += excess[profile->processes[i].name];
  for (const HwThread *row = profile->threads; row < profile->threads + profile->n_threads; row++)
    sum += excess[row->name] + excess[profile->processes[row->process].name];
  for (const HwSpan *row = profile->spans; row < profile->spans + profile->n_spans; row++)
    sum += excess[row->category] + excess[row->name];
  for (guint32 i = 0; i < profile->n_messages; i++)
    sum += excess[profile->messages[i].text];
  return sum;
}

/* A name is stored once, but analyses read it for each row that has it. */
static gboolean
check_names (const HwProfile *profile, GError **error)
{
  g_autofree guint32 *excess = g_new0 (guint32, profile->n_strings);
  gsize longest = 0;

  for (guint32 i = 0; i < profile->n_strings; i++) {
    gsize length = strnlen (profile->strings[i], HW_MAX_NAME_LENGTH + 1);

    excess[i] = MAX (length, HW_LONG_NAME) - HW_LONG_NAME;
    longest = MAX (longest, length);
  }
  if (longest > HW_MAX_NAME_LENGTH)
    return hw_limits_refuse (HW_LIMIT_NAME_LENGTH, error);
  return longest <= HW_LONG_NAME || sum_excess (profile, excess) <= HW_MAX_NAME_EXCESS ||
         hw_limits_refuse (HW_LIMIT_NAME_EXCESS, error);
}

gboolean
hw_limits_check_profile (const HwProfile *profile, GError **error)
{
  g_autofree guint32 *depths = NULL;

  if (!check_names (profile, error))
    return FALSE;
  if (profile->n_stacks <= HW_MAX_STACK_DEPTH)
    return TRUE;

  depths = g_new (guint32, profile->n_stacks);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    guint32 parent = profile->stacks[i].parent;

    depths[i] = parent != HW_NONE ? depths[parent] + 1 : 1;
    if (depths[i] > HW_MAX_STACK_DEPTH)
      return hw_limits_refuse (HW_LIMIT_STACK_DEPTH, error);
  }
  return TRUE;
}

guint32 *
hw_limits_dup_depths (const HwProfile *profile)
{
  g_autofree guint32 *levels = g_new0 (guint32, profile->n_locations + 1);
  guint32 *depths = g_new0 (guint32, profile->n_stacks + 1);

  for (guint32 i = 0; i < profile->n_locations; i++) {
    guint32 caller = profile->locations[i].caller;

    levels[i] = caller != HW_NONE ? levels[caller] + 1 : 1;
  }
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *stack = &profile->stacks[i];
    guint64 above = stack->parent != HW_NONE ? depths[stack->parent] : 0;

    depths[i] =
        MIN (above + levels[profile->frames[stack->frame].location], HW_MAX_EXPORTED_FRAMES + 1);
  }
  return depths;
}
