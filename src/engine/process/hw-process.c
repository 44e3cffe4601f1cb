#include "engine/process/hw-process.h"

HwProcess *
hw_process_new (HwBuilder *builder, HwSymbolizer *symbolizer, HwMappedFiles *files, guint32 pid,
                HwString name)
{
  HwProcess *self = g_new (HwProcess, 1);
  const HwArchive *archive = hw_mapped_files_get_archive (files);

  *self = (HwProcess){
    .pid = pid,
    .threads = hw_thread_table_new (builder, pid, name, archive == NULL),
    .jit = hw_jit_code_new (builder, symbolizer, pid, archive),
    .js = hw_js_places_new (builder),
    .builder = builder,
    .symbolizer = symbolizer,
    .files = files,
  };
  self->v8 = hw_v8_reader_new (archive == NULL ? pid : 0, self->js);
  return self;
}

void
hw_process_free (HwProcess *self)
{
  hw_process_forget_space (self);
  g_clear_pointer (&self->python_names, hw_python_names_free);
  g_clear_pointer (&self->python_reader, hw_python_reader_free);
  hw_jit_code_free (self->jit);
  hw_v8_reader_free (self->v8);
  hw_js_places_free (self->js);
  hw_thread_table_free (self->threads);
  g_free (self);
}

HwAddressSpace *
hw_process_get_space (HwProcess *self)
{
  if (self->space == NULL) {
    hw_process_reset_space (self, NULL);
    hw_address_space_reload (self->space);
  }
  return self->space;
}

void
hw_process_reset_space (HwProcess *self, HwProcess *parent)
{
  hw_process_forget_space (self);
  self->space =
      hw_address_space_new (self->files, self->pid, parent != NULL ? parent->space : NULL);
}

void
hw_process_forget_space (HwProcess *self)
{
  g_clear_pointer (&self->space, hw_address_space_free);
}

void
hw_process_doubt_space (HwProcess *self)
{
  if (self->space != NULL)
    hw_address_space_doubt (self->space);
}

HwPythonNames *
hw_process_get_python_names (HwProcess *self)
{
  if (self->python_names == NULL)
    self->python_names = hw_python_names_new (self->builder);
  return self->python_names;
}

HwPythonReader *
hw_process_get_python_reader (HwProcess *self)
{
  if (self->python_reader == NULL)
    self->python_reader = hw_python_reader_new (self->pid);
  return self->python_reader;
}

static guint32
intern_js_frame (HwProcess *self, guint64 place, gint64 time)
{
  guint32 frame = place > G_MAXUINT32 ? hw_jit_code_find_listed (self->jit, place, time) : HW_NONE;

  return frame != HW_NONE ? frame : hw_js_places_get_frame (self->js, place);
}

guint32
hw_process_intern_frame (HwProcess *self, guint32 module, HwFrameWord word, gint64 time)
{
  if (hw_frame_word_module (word) == HW_FRAME_JS_MODULE)
    return intern_js_frame (self, hw_frame_word_offset (word), time);
  if (hw_frame_word_is_python (word))
    return hw_python_names_intern_frame (hw_process_get_python_names (self), word);
  if (hw_frame_word_is_absolute (word) || hw_frame_word_module (word) == HW_FRAME_METHOD_MODULE)
    return hw_jit_code_intern_frame (self->jit, word, time);
  return hw_symbolizer_get_frame (self->symbolizer, module, hw_frame_word_offset (word));
}

guint32
hw_process_intern_walked_frame (HwProcess *self, HwFrameWord word, gint64 time)
{
  guint32 id = hw_frame_word_module (word);

  if (id == HW_FRAME_JS_MODULE)
    return hw_process_intern_frame (self, HW_NONE, word, time);
  if (id == HW_FRAME_PYTHON_MODULE)
    return hw_frame_word_offset (word);
  return hw_process_intern_frame (
      self, id != 0 ? hw_mapped_files_get_row (self->files, id) : HW_NONE, word, time);
}
