#include "config.h"

#include "engine/query/hw-wait-reasons.h"

#include "engine/base/hw-error.h"
#include "engine/model/hw-metrics.h"

#include <glib/gi18n.h>

static const struct {
  const char *name;
  const char *title;
} words[HW_N_WAIT_REASONS] = {
  [HW_WAIT_NONE] = { "running", N_ ("Running") },
  [HW_WAIT_LOCK] = { "lock", N_ ("Lock") },
  [HW_WAIT_CONDITION] = { "condition", N_ ("Condition") },
  [HW_WAIT_SLEEP] = { "sleep", N_ ("Sleep") },
  [HW_WAIT_IO] = { "io", N_ ("Input or output") },
  [HW_WAIT_CHILD] = { "child", N_ ("Child") },
  [HW_WAIT_PROCESSOR] = { "processor", N_ ("No free processor") },
  [HW_WAIT_OTHER] = { "other", N_ ("Other wait") },
};

/* .NET's own sampler does not say whether a thread waits. */
gboolean
hw_profile_has_reasons (const HwProfile *profile)
{
  return profile->samples.wait != NULL && g_strcmp0 (profile->info.sampler, "suspend") != 0 &&
         hw_profile_find_role (profile, HW_ROLE_WALL_TIME) != HW_NONE;
}

const char *
hw_wait_reason_get_name (HwWaitReason reason)
{
  return words[reason].name;
}

const char *
hw_wait_reason_get_title (HwWaitReason reason)
{
  return _ (words[reason].title);
}

static gboolean
refuse (const char *text, GError **error)
{
  g_autoptr (GString) list = g_string_new (words[0].name);

  for (HwWaitReason reason = 1; reason < HW_N_WAIT_REASONS; reason++)
    g_string_append_printf (list, " | %s", words[reason].name);
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("“%s” is not a list of reasons for waiting. Choose from: %s"), text, list->str);
  return FALSE;
}

gboolean
hw_wait_reasons_parse (const char *text, guint *reasons, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text, ",", -1);

  for (gsize i = 0; names[i] != NULL; i++) {
    HwWaitReason reason = 0;

    while (reason < HW_N_WAIT_REASONS && !g_str_equal (words[reason].name, g_strstrip (names[i])))
      reason++;
    if (reason == HW_N_WAIT_REASONS)
      return refuse (text, error);
    *reasons |= 1U << reason;
  }
  return names[0] != NULL || refuse (text, error);
}
