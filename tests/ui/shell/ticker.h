#pragma once

/* The ticker's file: its process id and the number of ticks. The line's length is fixed, since a
 * reader that took the file's size before a write would get part of a longer one. */
#define TICKER_LINE "%08d %08d\n"
