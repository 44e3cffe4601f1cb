#include "engine/sources/agent/async/hw-task-frames.h"

#define KESTREL "Microsoft.AspNetCore.Server.Kestrel."

typedef enum {
  IDLING_UNKNOWN,
  IDLING_NEVER,
  IDLING_WITHOUT_TASK, /* any task that it awaits is a request's work */
  IDLING_ALWAYS,
} Idling;

/* These wait for the next connection, request or response, or for the end. They do so all the time,
 * several to a connection, and would outweigh every request. */
static const struct {
  const char *name;
  Idling idling;
} idle_loops[] = {
  { KESTREL "Transport.Sockets.SocketConnectionListener.AcceptAsync", IDLING_ALWAYS },
  { KESTREL "Transport.Sockets.Internal.SocketConnection.DoReceive", IDLING_ALWAYS },
  { KESTREL "Transport.Sockets.Internal.SocketConnection.DoSend", IDLING_ALWAYS },
  { KESTREL "Core.Internal.Http.HttpProtocol.ProcessRequests<TContext>", IDLING_WITHOUT_TASK },
  { KESTREL "Core.Internal.Http2.Http2Connection.ProcessRequestsAsync<TContext>", IDLING_ALWAYS },
  { KESTREL "Core.Internal.Http2.Http2FrameWriter.WriteToOutputPipe", IDLING_ALWAYS },
  { "Microsoft.Extensions.Hosting.HostingAbstractionsHostExtensions.WaitForShutdownAsync",
    IDLING_ALWAYS },
};

void
hw_task_frames_init (HwTaskFrames *self, HwBuilder *builder, HwSymbolizer *symbolizer)
{
  *self = (HwTaskFrames){ builder, symbolizer, g_array_new (FALSE, TRUE, sizeof (guint8)),
                          g_array_new (FALSE, TRUE, sizeof (guint8)) };
}

void
hw_task_frames_clear (HwTaskFrames *self)
{
  g_array_unref (self->kinds);
  g_array_unref (self->idlings);
}

static gboolean
name_method (const HwAssembly *assembly, guint32 token, HwMethodName *method)
{
  hw_image_guard_begin ();
  hw_assembly_name_method (assembly, token, method, NULL);
  return hw_image_guard_end () && method->name != NULL;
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
      hw_assembly_method_continues (assembly, token) || !name_method (assembly, token, &method))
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

static Idling
find_idling (HwTaskFrames *self, guint32 frame)
{
  const HwFrame *row = hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);
  const HwAssembly *assembly = hw_symbolizer_get_assembly (self->symbolizer, row->module);
  g_auto (HwMethodName) method = { 0 };

  if (assembly == NULL || !name_method (assembly, (guint32) row->offset, &method))
    return IDLING_NEVER;
  for (gsize i = 0; i < G_N_ELEMENTS (idle_loops); i++) {
    if (g_str_equal (method.name, idle_loops[i].name))
      return idle_loops[i].idling;
  }
  return IDLING_NEVER;
}

gboolean
hw_task_frames_is_idle (HwTaskFrames *self, guint32 frame, gboolean awaits_task)
{
  guint8 *idling;

  if (hw_task_frames_classify (self, frame) != HW_TASK_FRAME_METHOD)
    return FALSE;
  if (frame >= self->idlings->len)
    g_array_set_size (self->idlings, frame + 1);
  idling = &g_array_index (self->idlings, guint8, frame);
  if (*idling == IDLING_UNKNOWN)
    *idling = find_idling (self, frame);
  return *idling == IDLING_ALWAYS || (*idling == IDLING_WITHOUT_TASK && !awaits_task);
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
