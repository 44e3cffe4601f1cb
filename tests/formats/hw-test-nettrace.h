/* Writes a small .nettrace file byte by byte, with every kind of event that Hotwick reads. */
#pragma once

#include <glib.h>

/* Thread 7 is sampled in Shop.Cart.Add at 1 ms and 3 ms, and at 7 ms in Shop.Cart.Pay, which has
 * taken over the address. It also allocates, throws and collects once, and two of its events are
 * lost. The runtimes write only compressed headers, and pointers of their own size. */
GBytes *hw_test_nettrace_new (gboolean is_compressed, guint pointer_size);
