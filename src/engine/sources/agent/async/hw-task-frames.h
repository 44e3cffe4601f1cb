/* Tells the frames of .NET's task library, which only start and resume methods, from those that a
 * programmer would look for. Only for the recorder's thread. */
#pragma once

#include "engine/symbols/hw-symbolizer.h"

typedef enum {
  HW_TASK_FRAME_OTHER, /* native code, a stub, or a method that has no name yet */
  HW_TASK_FRAME_LIBRARY,
  HW_TASK_FRAME_METHOD,
} HwTaskFrameKind;

typedef struct {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  GArray *kinds;   /* by frame; HW_TASK_FRAME_OTHER until it is known to be something else */
  GArray *idlings; /* by frame */
} HwTaskFrames;

/* It borrows both. */
void hw_task_frames_init (HwTaskFrames *self, HwBuilder *builder, HwSymbolizer *symbolizer);
void hw_task_frames_clear (HwTaskFrames *self);

HwTaskFrameKind hw_task_frames_classify (HwTaskFrames *self, guint32 frame);

/* Whether a wait in @frame is that of one of the framework's idle loops. */
gboolean hw_task_frames_is_idle (HwTaskFrames *self, guint32 frame, gboolean awaits_task);

/* Returns @stack up to its innermost HW_TASK_FRAME_METHOD, or HW_NONE. */
guint32 hw_task_frames_trim (HwTaskFrames *self, guint32 stack);

/* Native frames are all alike, since a walk from outside may know their modules by other paths. */
gboolean hw_task_frames_are_one_method (HwTaskFrames *self, guint32 first, guint32 second);
/* Returns the frame for all of the method that @frame is in, which has no line. */
guint32 hw_task_frames_widen (HwTaskFrames *self, guint32 frame);
