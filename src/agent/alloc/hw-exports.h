/* Edits the symbol tables that the loader searches, in memory, to change what later lookups find.
 * What is already bound stays so. Call these before there is a second thread. */
#pragma once

/* Lookups pass over the agent's own @wrapper. */
void hw_exports_withdraw (const void *wrapper);
/* A lookup of @name that would have found @function finds @wrapper, which must call @function by
 * its address. Does nothing if @function is NULL. */
void hw_exports_redirect (const char *name, const void *function, const void *wrapper);
