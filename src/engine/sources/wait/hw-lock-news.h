/* What a runtime says of a lock of its own when a thread starts to wait for it. */
#pragma once

#include "engine/model/hw-rows.h"

typedef struct {
  HwLockKind kind;
  guint64 id;
  guint32 holder;         /* a thread's id, or 0 */
  guint64 holder_address; /* where the lock keeps that, in 32 bits; or 0 */

  /* If the lock can move, the address holds while this counter has this value. Otherwise NULL. */
  const guint64 *moves;
  guint64 n_moves;
} HwLockNews;
