#include "engine/sources/agent/async/hw-task-frames.h"

void
hw_task_frames_init (HwTaskFrames *self, HwBuilder *builder, HwSymbolizer *symbolizer)
{
  *self = (HwTaskFrames){ builder, symbolizer, g_array_new (FALSE, TRUE, sizeof (guint8)) };
}

void
hw_task_frames_clear (HwTaskFrames *self)
{
  g_array_unref (self->kinds);
}

/* The library has async methods of its own, which count as anybody's. */
static gboolean
is_library (const HwAssembly *assembly, guint32 token)
{
  static const char *const prefixes[] = { "System.Diagnostics.Tracing.",
                                          "System.Runtime.CompilerServices.",
                                          "System.Threading.ExecutionContext.",
                                          "System.Threading.Tasks." };
  g_auto (HwMethodName) method = { 0 };

  if (!g_str_equal (assembly->name, "System.Private.CoreLib") ||
      hw_assembly_method_continues (assembly, token))
    return FALSE;

  hw_image_guard_begin ();
  hw_assembly_name_method (assembly, token, &method, NULL);
  if (!hw_image_guard_end () || method.name == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++) {
    if (g_str_has_prefix (method.name, prefixes[i]))
      return TRUE;
  }
  return FALSE;
}

static HwTaskFrameKind
look_at (HwTaskFrames *self, guint32 frame)
{
  const HwFrame *row = hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);
  const HwAssembly *assembly;
  const HwModule *module;

  if (row->module == HW_NONE)
    return HW_TASK_FRAME_OTHER;

  module = hw_builder_get (self->builder, HW_TABLE_MODULES, row->module);
  assembly = hw_symbolizer_get_assembly (self->symbolizer, row->module);
  if (assembly == NULL)
    return module->kind == HW_CODE_MANAGED ? HW_TASK_FRAME_METHOD : HW_TASK_FRAME_OTHER;
  if (row->offset == 0)
    return HW_TASK_FRAME_OTHER;
  return is_library (assembly, (guint32) row->offset) ? HW_TASK_FRAME_LIBRARY
                                                      : HW_TASK_FRAME_METHOD;
}

HwTaskFrameKind
hw_task_frames_classify (HwTaskFrames *self, guint32 frame)
{
  if (frame >= self->kinds->len)
    g_array_set_size (self->kinds, frame + 1);
  if (g_array_index (self->kinds, guint8, frame) == HW_TASK_FRAME_OTHER)
    g_array_index (self->kinds, guint8, frame) = look_at (self, frame);
  return g_array_index (self->kinds, guint8, frame);
}

guint32
hw_task_frames_trim (HwTaskFrames *self, guint32 stack)
{
  while (stack != HW_NONE) {
    const HwStack *row = hw_builder_get (self->builder, HW_TABLE_STACKS, stack);

    if (hw_task_frames_classify (self, row->frame) == HW_TASK_FRAME_METHOD)
      break;
    stack = row->parent;
  }
  return stack;
}

gboolean
hw_task_frames_are_one_method (HwTaskFrames *self, guint32 first, guint32 second)
{
  const HwFrame *a = hw_builder_get (self->builder, HW_TABLE_FRAMES, first);
  const HwFrame *b = hw_builder_get (self->builder, HW_TABLE_FRAMES, second);

  return (a->module == b->module && (guint32) a->offset == (guint32) b->offset) ||
         (hw_task_frames_classify (self, first) == HW_TASK_FRAME_OTHER &&
          hw_task_frames_classify (self, second) == HW_TASK_FRAME_OTHER);
}

guint32
hw_task_frames_widen (HwTaskFrames *self, guint32 frame)
{
  HwFrame row = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);

  if (row.offset >> 32 == 0)
    return frame;
  return hw_symbolizer_get_managed_frame (self->symbolizer, row.module, (guint32) row.offset, -1);
}
