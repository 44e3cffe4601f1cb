/* A sentence about what stands out in a profile, and the view that shows it. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  const char *kind; /* its finder's word in hw-finders.c */
  char *text;       /* translated, plain text */

  /* The link. Its strings are static, or belong to the profile. */
  const char *page;   /* as the window names it: "flame" */
  const char *option; /* a switch of the view to turn on, such as "by-time"; or NULL */
  const char *metric; /* NULL for the profile's first */
  guint32 function;   /* to select, or HW_NONE */
  guint32 thread;     /* the only one to show, or HW_NONE */
  gint64 from;        /* the range to show, as in an HwQuery */
  gint64 to;
} HwFinding;

/* Returns a new, empty array that owns its HwFindings. */
GPtrArray *hw_findings_new (void);

/* Adds a finding that links to the whole profile on @page, and returns it for the caller to narrow.
 */
HwFinding *hw_findings_add (GPtrArray *findings, const char *page, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Returns a new string: the name of @function, short enough for a sentence. */
char *hw_finding_dup_name (const HwProfile *profile, guint32 function);

/* Returns a new query for the samples that @self links to. */
HwQuery *hw_finding_dup_query (const HwFinding *self);
