/* The order of two numbers, for sorting. Subtracting them could overflow. */
#pragma once

/* Negative if @a is the smaller. It evaluates each twice. */
#define HW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
