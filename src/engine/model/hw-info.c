#include "engine/model/hw-info.h"

void
hw_info_init (HwInfo *self)
{
  *self = (HwInfo){ .exit_status = -1 };
}

void
hw_info_copy (const HwInfo *self, HwInfo *copy)
{
  *copy = *self;
  copy->command = g_strdupv (self->command);
  copy->suppressions = g_strdupv (self->suppressions);
  copy->folder = g_strdup (self->folder);
  copy->mode = g_strdup (self->mode);
  copy->sampler = g_strdup (self->sampler);
  copy->origin = g_strdup (self->origin);
  copy->view_state = g_strdup (self->view_state);
}

void
hw_info_clear (HwInfo *self)
{
  g_strfreev (self->command);
  g_strfreev (self->suppressions);
  g_free (self->folder);
  g_free (self->mode);
  g_free (self->sampler);
  g_free (self->origin);
  g_free (self->view_state);
  hw_info_init (self);
}
