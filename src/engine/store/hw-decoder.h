/* Checks chunks and applies them to a builder. Private to the store. One thread at a time. */
#pragma once

#include "engine/model/hw-builder.h"
#include "engine/store/hw-chunk.h"

typedef struct _HwDecoder HwDecoder;

/* @builder must be new, and outlive the decoder. */
HwDecoder *hw_decoder_new (HwBuilder *builder);
void hw_decoder_free (HwDecoder *self);

/* Applies all of @chunk, or returns FALSE and applies none of it. An unknown type is skipped. */
gboolean hw_decoder_apply (HwDecoder *self, HwChunk *chunk);

/* Restores the invariants that span several rows or columns. Call it after the last chunk. */
void hw_decoder_finish (HwDecoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDecoder, hw_decoder_free)
