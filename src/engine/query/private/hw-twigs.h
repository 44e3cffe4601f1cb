/* The steps of one grove, linked from callers to callees, for growing a tree from the top.
 *
 * It is filled again for each grove, and so stays in the processor's cache however many threads
 * there are. One thread at a time. */
#pragma once

#include "engine/query/private/hw-forest.h"

/* The links are twigs, or HW_NONE. */
typedef struct {
  guint32 function;
  guint32 parent;
  guint32 first_child;
  guint32 next_sibling;
} HwTwig;

typedef struct {
  HwTwig *twigs;  /* each is on the way to a leaf */
  gint64 *totals; /* a run of one for each column, for each twig */
  guint32 first_root;

  /*< private >*/
  const HwForest *forest;
  guint32 *copies; /* for each step, its latest twig plus one, counted over all fillings */
  guint32 n_earlier;
  guint32 *chains; /* where each run of twigs that one leaf added starts */
} HwTwigs;

/* @forest must outlive @self. */
void hw_twigs_init (HwTwigs *self, const HwForest *forest);
/* Fails if the groves so far have too many steps. */
gboolean hw_twigs_fill (HwTwigs *self, const HwGrove *grove, GError **error);
void hw_twigs_clear (HwTwigs *self);
