/* Some frames of one module on their way to a worker, and the answers on their way back.
 *
 * One thread has a batch at a time. Its strings belong to it. */
#pragma once

#include "engine/model/hw-rows.h"

typedef enum {
  HW_STAGE_NAMES,
  HW_STAGE_LINES,
  HW_STAGE_DOWNLOAD, /* names and lines from a server, in place of HW_STAGE_LINES */
  HW_N_STAGES
} HwStage;

/* A source file. The digest is as in HwSourceFile. Either may be NULL. */
typedef struct {
  const char *path;
  const char *digest;
} HwSourcePath;

/* A line in a function. All but the name may be left empty. */
typedef struct {
  const char *name;
  const char *signature;
  gboolean is_local; /* another source file may have a function of the same name */
  HwSourcePath declared_in;
  guint32 declared_at;
  HwSourcePath file;
  guint32 line;
  guint32 last_line;      /* as in HwLocation */
  const char *parameters; /* these two as in HwFunction; a method has the first */
  const char *lambda;
  HwCodeKind kind; /* HW_CODE_UNKNOWN for that of the module */
} HwPlace;

/* What is known of a managed frame besides its offset. Either may be 0. */
typedef struct {
  guint32 il_end;    /* its code is from anywhere between its IL offset and this one */
  HwString instance; /* as in HwFunction */
} HwFrameDetail;

typedef struct {
  guint64 offset;
  guint32 frame;
  guint32 n_places; /* 0 leaves the frame as it is */
  HwFrameDetail detail;
} HwSymbolRequest;

typedef struct {
  GArray *requests; /* HwSymbolRequest, by offset */
  GArray *places;   /* HwPlace: for each request in turn, from the outermost function inward */
  HwSymbolLevel level;
  gboolean has_lines;    /* HW_STAGE_LINES is worth running */
  gboolean may_download; /* or else HW_STAGE_DOWNLOAD is */
  char *warning;         /* for the user, or NULL */
  GStringChunk *text;
} HwBatch;

/* Takes @requests. */
void hw_batch_init (HwBatch *self, GArray *requests);
void hw_batch_clear (HwBatch *self);

/* Adds a copy of @place to the answer for @request. Answer the requests in order. */
void hw_batch_add_place (HwBatch *self, HwSymbolRequest *request, const HwPlace *place);
void hw_batch_drop_answers (HwBatch *self);

/* What reads one kind of module. Each stage runs on one worker at a time, but they may overlap.
 * A later one starts only after HW_STAGE_NAMES has finished once. */
typedef struct {
  void (*run[HW_N_STAGES]) (gpointer namer, HwBatch *batch);
  /* Whether the module's file is still the one that was opened. */
  gboolean (*is_intact) (gpointer namer);
  GDestroyNotify free;
} HwNamerClass;

/* Returns a new "module+0xOFFSET". */
char *hw_format_address_name (const char *module_name, guint64 offset);
